import pytest
from matplotlib.colors import to_hex
from matplotlib.patches import PathPatch
from matplotlib.text import Text


@pytest.fixture(scope="session")
def texts():
    """Every line of text in a picture."""
    return lambda picture: [text.get_text() for text in picture.figure.findobj(Text)]


@pytest.fixture(scope="session")
def drawn_in():
    """The extents, in canvas pixels, of what a picture draws in a style. The legend comes last."""

    def extents(picture, style):
        return [
            patch.get_path().get_extents()
            for patch in picture.figure.findobj(PathPatch)
            if to_hex(patch.get_edgecolor()) == style.line and patch.get_linewidth() == style.weight
        ]

    return extents
