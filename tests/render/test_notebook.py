"""What a notebook shows."""

import io
import pickle

from matplotlib.image import imread
from support import BIRTHS

import statreport as sr


def test_a_figure_shows_its_picture_as_it_is_now():
    figure = sr.analyze("low ~ smoke + age", BIRTHS, bootstrap=0).figure("forest")
    picture = imread(io.BytesIO(figure._repr_png_()))
    assert picture[..., :3].min() < 0.5
    figure = pickle.loads(pickle.dumps(figure))
    figure.set_facecolor("red")
    assert list(imread(io.BytesIO(figure._repr_png_()))[0, 0]) == [1, 0, 0, 1]
