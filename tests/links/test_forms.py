import pytest

from mirror_gui.links.forms import Choice, Form, forms_in


def test_only_forms_that_ask_a_server_are_found():
    markup = b"""<FORM action="https://x.test/send"></FORM><form><input></form><!-- <form action="/old"> -->
    <form method="dialog"></form><form action="mailto:a@x.test"></form><script>"<form >"</script>"""
    assert forms_in(markup, "text/html") == [Form("https://x.test/send"), Form("")]


@pytest.mark.parametrize(
    ("markup", "is_search"),
    [
        ("<form><input type=SEARCH><input type=email>", True),
        ("<div role=search><form><input name=a><input name=b>", True),
        ("<form><input name=q><input type=hidden name=lang>", True),
        ("<form><input placeholder=Suchen>", True),
        ("<form><input name=q><textarea></textarea>", False),
        ("<form><input name=surname>", False),
        ("<form><input type=checkbox name=search>", False),
    ],
)
def test_a_search_box_is_told_from_other_fields(markup, is_search):
    assert [each.is_search for each in forms_in(markup.encode(), "text/html")] == [is_search]


def test_a_lone_drop_down_gives_the_address_of_each_option():
    options = "<select name=c><option>Choose<option value=7>Tea<option>Oat milk</select>"
    markup = f"""<form action="/shop?old#top"><input type=hidden name=v value=2>{options}<input type=submit>
    </form><form method=POST>{options}</form><form>{options}<input name=note></form>"""
    assert [each.choices for each in forms_in(markup.encode(), "text/html")] == [
        (Choice("7", "/shop?v=2&c=7"), Choice("Oat milk", "/shop?v=2&c=Oat+milk")),
        (Choice("7", ""), Choice("Oat milk", "")),
        (),
    ]


@pytest.mark.parametrize(
    ("markup", "is_found"),
    [
        ("<form><input type=radio name=theme><input type=RADIO name=theme>", False),
        ("<form><input type=checkbox><input type=range><input type=color>", False),
        ("<form><input type=radio name=size value=S><input type=radio name=size value=L>", True),
        ("<form><input type=checkbox name=in_stock>", True),
        ("<form action=/vote><input type=radio name=a>", True),
        ("<form method=get><input type=checkbox name=a>", True),
        ("<form><input type=radio name=a><button>Vote</button>", True),
        ("<form><input type=radio name=a><input type=submit>", True),
        ("<form><input type=checkbox name=a onchange=this.form.submit()>", True),
        ("<form onchange=requestSubmit()><input type=checkbox name=a>", True),
    ],
)
def test_switches_that_could_tell_a_server_nothing_are_no_form(markup, is_found):
    assert bool(forms_in(markup.encode(), "text/html")) == is_found
