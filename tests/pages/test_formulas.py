"""A formula shows every word that was typed, or is left as code."""

import pytest

from catalog_gen.render.mathml import formula


@pytest.mark.parametrize(
    "tex",
    [
        r"x \eqref{obey}",
        r"\text{obey} \eqref{obey}",
        r"x \eqref{\begin{obey}}",
        r"\newcommand{\obey}{} x",
        r"\def\a{obey} x",
        r"\begin{align} x \label{服从} \end{align}",
        r"x % \not \to",
        r"\color{white} x",
        r"\hspace{9999em} x",
    ],
)
def test_a_formula_that_drops_a_word_is_refused(tex):
    assert formula(tex, is_block=True) == ""


@pytest.mark.parametrize(
    "tex",
    [
        r"\sum_{i=1}^{n} \alpha_i x^{ab}_{cd} \leq 1,000.5\%",
        r"\mathbb{R} \mathbf{abc} \mathcal{L} \text{café au lait} \operatorname{arg max}",
        r"\begin{array}{c|l} a & b \\ c & d \end{array} \hspace{1em} \left( \sqrt[n]{x} \right)",
        r"f = \begin{cases} \frac{a}{b} & \text{if } x > 0 \\ \hat{y} \end{cases}",
    ],
)
def test_ordinary_notation_is_converted(tex):
    assert "<math" in formula(tex, is_block=True)
