import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def clinic():
    """genes -> risk -> ill <- diet, ill -> fever -> rash, and an unrelated height."""
    noise = np.random.default_rng(0).normal(size=(7, 1500))
    table = pd.DataFrame({"genes": noise[0], "diet": noise[1], "height": noise[2]})
    table["risk"] = table["genes"] + noise[3]
    table["ill"] = table["risk"] + table["diet"] + noise[4]
    table["fever"] = table["ill"] + 2 * noise[5]
    table["rash"] = table["fever"] + 2 * noise[6]
    return table
