from .report import Diff, Difference, diff

__all__ = ["Diff", "Difference", "diff"]
