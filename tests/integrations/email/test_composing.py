from html.parser import HTMLParser

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from experiments.integrations.email import addresses, composing, content, links
from experiments.integrations.email.merging import MergeError
from experiments.models.campaign import MAX_BODY, Campaign, Mailer, Recipient
from tests.support.mail import parse

MAILER = Mailer()
HTML = '<p title="{{x}}">Hi {{x}}</p><img alt=\'{{x}}\'><a href="https://a.example/?q={{x}}">Go</a>'


def raw(subject="Hi", body="", *, is_html=False, sender="", **fields):
    said = content.prepare(subject, body, is_html=is_html)
    recipient = Recipient(visitor=links.new_visitor(), address="a@b.co", variant=0, fields=fields)
    values = composing.tracked_values(MAILER, recipient, said)
    campaign = Campaign(from_name=sender, from_address="shop@example.com")
    return composing.compose(campaign, MAILER, said, values, recipient.visitor)


def tags(message):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, pairs: found.append((tag, [name for name, _ in pairs]))
    parser.feed(message.get_body("html").get_content())
    return found


@given(st.text(), st.booleans())
@example("x\r\nBcc: victim@example.com", True)
@example("\"'><script>alert(1)</script>", True)
@example("<b>{{email}}</b>", False)
@example("\n--=_liftwise\nContent-Type: text/html\n\n<b>", False)
@example("=?utf-8?q?a=0D=0ABcc:_b?=", True)
@example("x" * 2_000, True)
def test_a_merge_field_adds_no_header_part_or_markup(value, is_html):
    sent = raw("Hi {{x}}", HTML, is_html=is_html, x=value)
    message, plain = parse(sent), parse(raw("Hi {{x}}", HTML, is_html=is_html, x="x"))
    assert message.keys() == plain.keys()
    assert [part.get_content_type() for part in message.iter_parts()] == ["text/plain", "text/html"]
    assert tags(message) == tags(plain)
    assert not {"\r", "\n"} & set(message["Subject"])
    assert sent.isascii()
    assert all(len(line) <= 998 and b"\n" not in line for line in sent.split(b"\r\n"))


@pytest.mark.parametrize("name", ["Zoë 🌞 " * 30 + "!", "=1+1", "=?utf-8?q?x?=", 'A, "b" <c@d.e>'])
def test_text_arrives_as_it_was_written(name):
    message = parse(raw("{{name}}", ".\n{{ Name }}", name=name))
    assert message["Subject"] == name
    assert message.get_body("plain").get_content().splitlines()[:2] == [".", name]
    (sender,) = parse(raw(sender=name[:14].strip()))["From"].addresses
    assert (sender.display_name, sender.addr_spec) == (name[:14].strip(), "shop@example.com")


def test_links_are_found_in_text_and_html():
    text = "See https://a.example/x?y=1&z=2. (Or http://b.example/{{ code }}), https://a.example/x?y=1&z=2"
    assert content.prepare("", text, is_html=False).links == [
        "https://a.example/x?y=1&z=2",
        "http://b.example/{{ code }}",
    ]
    markup = """<A title="a>b" HREF=' https://a.example/?a=1&amp;b=2&copy=3'>x</A>
        <a href=https://b.example>y</a> <a href="mailto:a@b.co">z</a> <a href="{{ url }}">u</a>
        <link href="https://fonts.example/a.css"> <a href="{{unsubscribe_url}}">Leave</a>
        <!--[if mso]><v:roundrect href="https://c.example/"><![endif]-->"""
    assert content.prepare("", markup, is_html=True).links == [
        *("https://a.example/?a=1&b=2&copy=3", "https://b.example", "{{ url }}"),
        "https://c.example/",
    ]


def test_html_gets_a_text_part_and_one_way_to_unsubscribe():
    body = "<!doctype html><title>T</title><style>p{color:red}</style><h1>A &amp; B</h1>" + HTML
    text = parse(raw(body=body, is_html=True, x="Al")).get_body("plain").get_content().split()
    assert text[:6] == ["A", "&", "B", "Hi", "Al", "Go"]
    assert text[-2] == "Unsubscribe:"
    own = parse(raw(body='<a href="{{ unsubscribe_url }}">Leave</a>', is_html=True))
    assert own.get_body("html").get_content().count("/unsubscribe/") == 1


@pytest.mark.parametrize(
    "body",
    [
        *("<{{x}}>", "<p {{x}}>", "<p title={{x}}>", '<p style="color:{{x}}">', "<p on{{x}}='a'>"),
        *("<style>{{x}}</style>", "<script>{{x}}</script>", "Hi {{ name", "{{}}", '<a href="x>'),
    ],
)
def test_a_field_where_it_could_become_markup_is_refused(body):
    with pytest.raises(MergeError):
        content.prepare("", body, is_html=True)


@pytest.mark.parametrize("piece", ["<a ", '<a"', "<!--", "{{", "a=", "<a b='", "http://", " "])
@pytest.mark.parametrize("is_html", [True, False])
def test_a_body_of_the_greatest_size_is_read_or_refused(piece, is_html):
    try:
        said = content.prepare("", piece * (MAX_BODY // len(piece)), is_html=is_html)
    except MergeError:
        return
    assert said.html


def test_a_field_is_one_value_in_a_url_unless_it_is_the_url():
    values = {"x": "a&b=/#c", "url": "https://a.example/?q=1", "bad": "javascript:alert(1)"}
    assert links.target("https://a.example/?x={{x}}", values).endswith("?x=a%26b%3D%2F%23c")
    assert links.target("{{url}}&x={{none|1 2}}", values) == "https://a.example/?q=1&x=1%202"
    assert links.target("{{bad}}", values) is links.target("{{none}}", values) is None


@pytest.mark.parametrize(
    ("text", "address"),
    [
        (" O'Neil+x@Example.COM ", "O'Neil+x@example.com"),
        ('"Doe, J" <j@example.com>', "j@example.com"),
        ("a@bücher.example", "a@xn--bcher-kva.example"),
        *((bad, None) for bad in ("a@b", "a b@c.de", "a@b.co, c@d.co", "a@b.co\r\nBcc: c@d.co")),
        *((bad, None) for bad in ("é@b.co", "a..b@c.de", "a@b.co>", "", "a@" + "b." * 200 + "co")),
    ],
)
def test_addresses(text, address):
    assert addresses.parse(text) == address
