"""Why one case cannot be measured."""

OUTLINE_AS_IMAGE = "it is an outline, not an image. Are the image and the mask swapped?"


class CaseError(ValueError):
    """One image or mask is unusable. The rest of a batch can go on.

    The file is kept apart from the cause, because file names can identify a patient and so
    must stay out of pages.
    """

    def __init__(self, cause: str, file: str | None = None) -> None:
        super().__init__(cause, file)
        self.cause = cause
        self.file = file

    def __str__(self) -> str:
        return f"{self.file}: {self.cause}" if self.file else self.cause
