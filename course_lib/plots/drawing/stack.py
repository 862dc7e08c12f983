"""Two finished pictures as one."""

from io import BytesIO

from course_lib.plots.drawing.picture import Picture


class Stack:
    """One picture above another, for a report, which has room for only one."""

    def __init__(self, top: Picture, bottom: Picture) -> None:
        self.parts, self.alt = (top, bottom), f"{top.alt} {bottom.alt}"
        self.width = max(top.width, bottom.width)

    def png(self) -> bytes:
        from PIL import Image

        top, bottom = (Image.open(BytesIO(part.png())) for part in self.parts)
        size = max(top.width, bottom.width), top.height + bottom.height
        sheet = Image.new("RGB", size, "white")
        sheet.paste(top)
        sheet.paste(bottom, (0, top.height))
        sheet.save(file := BytesIO(), "png", compress_level=3)
        return file.getvalue()
