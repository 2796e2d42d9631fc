"""What the lessons use: exercises and evaluation."""

from .checker import check, hint, solution
from .evaluation import Scores, evaluate, is_right, question_set
from .gallery import GALLERY

__all__ = ["GALLERY", "Scores", "check", "evaluate", "hint", "is_right", "question_set", "solution"]
