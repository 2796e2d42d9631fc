name: minireact
channels:
  - conda-forge
dependencies:
  - python>=3.11
  - ollama >=0.24 cpu*  # the CUDA build is many times larger, and this model does not need it
  - filelock>=3.13
  - huggingface_hub>=1.0
  - ipywidgets>=8.1
  - jupyterlab>=4.2
  - matplotlib-base>=3.8
  - nbval>=0.11
  - openai>=2.29
  - platformdirs>=4
  - psutil>=5.9
  - pydantic>=2.7
  - pytest>=8
  - python-dotenv>=1.0
  - simpleeval>=1.0.3
  - tqdm>=4.66
  - voila>=0.5
  - pip
  - pip:
      - -e .[test]
