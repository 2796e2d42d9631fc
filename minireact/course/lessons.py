"""Copy the lessons to a learner's folder."""

import shutil
from pathlib import Path

PACKAGE = Path(__file__).parents[1]
# A wheel carries them inside the package. In a checkout they stand beside it.
LESSONS = (
    PACKAGE / "notebooks" if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent / "notebooks"
)


def copy_lessons(folder: Path) -> list[Path]:
    """Copy the lessons that the folder lacks. A file that is there already is never touched."""
    folder.mkdir(parents=True, exist_ok=True)
    missing = [
        path for path in sorted(LESSONS.glob("*.ipynb")) if not (folder / path.name).exists()
    ]
    for lesson in missing:
        draft = shutil.copyfile(lesson, folder / f".{lesson.name}.part")
        draft.replace(folder / lesson.name)  # half a copy would never be replaced
    return missing
