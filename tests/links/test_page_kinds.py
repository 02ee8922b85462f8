"""Which pages count as one kind, so that one recording stands for them all."""

import pytest

from tests.support.links import document


def kind_of(markup):
    return document(f'<script src="/app.js"></script>{markup}').kind


@pytest.mark.parametrize(
    "markup",
    [
        '<button class="tab1" id="other">Two</button>',
        "<button class='tab2' id=one>One</button>",
        '<button class="tab1" style="color: red" id="one">One</button>',
    ],
)
def test_words_ids_quotes_and_styles_make_no_other_kind(markup):
    assert kind_of(markup) == kind_of('<button class="tab1" id="one">One</button>')


@pytest.mark.parametrize(
    "markup",
    [
        '<button class="menu">One</button>',
        '<button class="tab" data-toggle="fold">One</button>',
        '<button class="tab">One</button><script src="/chart.js"></script>',
    ],
)
def test_other_controls_or_scripts_do(markup):
    assert kind_of(markup) != kind_of('<button class="tab">One</button>')
