"""Each file's card: its first rows, its notes, and the menus that correct its reading."""

import html
import re

import pytest
from browsing import answer, choose, query, upload
from playwright.sync_api import expect
from support import ROOT

from benchmarks.harness import visit
from longtail.cli.options import ReadingOptions
from longtail.readers.options import Options
from longtail.ui.state import server as shared
from longtail.ui.state.library import Library
from longtail.wording.settings import ONLY_AT_LAUNCH, READING_LABELS


def csv(header, *columns):
    rows = (",".join(map(str, row)) for row in zip(*columns, strict=True))
    return "\n".join([header, *rows]).encode()


# At 0.5, the recalls are 3/4 and 1/2. With the weights they are 3/8 and 1/4.
IDS = [f"case{number}" for number in range(6)]
TRUTH = [0, 1, 0, 0, 1, 0]
SCORES = [0.1, 0.9, 0.2, 0.7, 0.4, 0.3]
WEIGHTS = [1, 1, 1, 5, 3, 1]
PERFECT = [0.1, 0.9, 0.2, 0.3, 0.8, 0.3]
PLAIN = csv("y_true,prob", TRUTH, SCORES)
WEIGHTED = csv("y_true,prob,sample_weight", TRUTH, SCORES, WEIGHTS)
LONG_FORMAT = csv("model,id,y_true,prob", "aaaaaabbbbbb", IDS * 2, TRUTH * 2, SCORES + PERFECT)
SPLIT = csv("split,y_true,prob", ["val"] * 6 + ["test"] * 6, TRUTH * 2, SCORES + PERFECT)
UNLABELLED = csv("image_id,prob", IDS, SCORES)
LABELS = csv("name,y_true", IDS[2:] + IDS[:2], TRUTH[2:] + TRUTH[:2])
MARKED = csv("y_true,pred", [*TRUTH, -100], [0, 1, 0, 1, 0, 0, 0])


class Page:
    """Your models, with these files uploaded."""

    def __init__(self, app):
        self.app = app

    @property
    def markup(self):
        return "".join(each.proto.body for each in self.app.get("html"))

    @property
    def text(self):
        return html.unescape(" ".join(re.sub("<[^>]*>", " ", self.markup).split()))

    @property
    def roles(self):
        """For each table, each column's role by its header."""
        heads = re.findall("<thead>(.*?)</thead>", self.markup)
        cells = (re.findall('<th class="(.*?)".*?>(.*?)</th>', h.split("<tr>")[1]) for h in heads)
        return [{html.unescape(title): role for role, title in row} for row in cells]

    @property
    def alerts(self):
        said = (each.value for each in [*self.app.error, *self.app.warning])
        return " ".join(said).replace("\\", "").replace(":red[]", "")

    @property
    def corrections(self):
        return {name for name in self.app.session_state["url.query"] if "." in name}

    def menu(self, label):
        return next(m for m in [*self.app.selectbox, *self.app.multiselect] if m.label == label)

    def choose(self, label, value):
        self.menu(label).set_value(value).run()
        assert not self.app.exception

    def remove(self, file):
        self.app.button(f"remove.{file}").click().run()
        assert not self.app.exception


@pytest.fixture
def uploaded(serve):
    def open_with(files, /, **link):
        visit_page = serve()
        library = Library()
        for name, data in files.items():
            library.add(name, data)
        visit_page("metrics").session_state["library"] = library
        return Page(visit_page("own_models", **link))

    return open_with


def test_every_column_is_marked_with_its_role(uploaded):
    table = csv("id,y_true,prob,sample_weight,city", IDS, TRUTH, SCORES, WEIGHTS, "xyzxyz")
    page = uploaded({"f.csv": table})
    marked = "id truth score weight not used id y_true prob sample_weight city case0 0 0.1 1 x"
    assert marked in page.text and "Other columns:" not in page.text
    assert "case4" in page.text and "case5" not in page.text
    assert "6 weighted rows" in page.text and "Counts are not rows" in page.text
    assert page.menu("Weight column").placeholder == "sample_weight"


def test_a_confidence_is_shown_as_one_and_counts_add_up_to_cases(uploaded):
    sure = [0.9, 0.9, 0.8, 0.7, 0.6, 0.7]
    header = "y_true,prediction_label,prediction_score,count"
    page = uploaded({"f.csv": csv(header, TRUTH, [0, 1, 0, 1, 0, 0], sure, WEIGHTS)})
    assert list(page.roles[0].values()) == ["truth", "prediction", "confidence", "count"]
    assert "confidence kind" in page.text and "12 counted cases" in page.text


def test_a_wide_table_shows_the_columns_in_use_first_and_its_text_stays_text(uploaded):
    header = ",".join(f"<i>{number}" for number in range(50)) + ",y_true,prob"
    page = uploaded({"f.csv": csv(header, *[["<img src=x>"] * 6] * 50, TRUTH, SCORES)})
    assert list(page.roles[0])[:3] == ["y_true", "prob", "<i>0"]
    assert "12 more columns not shown" in page.text
    assert "<i>" not in page.markup and "<img" not in page.markup


@pytest.mark.parametrize(
    ("data", "label", "value", "before", "after"),
    [
        (WEIGHTED, "Weight column", "none", "31.2%", "62.5%"),
        (csv("y_true,prob,z", TRUTH, SCORES, WEIGHTS), "Weight column", "z", "62.5%", "31.2%"),
        (WEIGHTED, "Weight type", "count", "6 weighted test rows", "12 test rows"),
        (LONG_FORMAT, "Model columns", ["none"], "a and b 2 models", "f scores 81.2%"),
        (SPLIT, "Split column", "none", "f scores 100.0%", "f scores 81.2%"),
        (MARKED, "No-label values", ["none"], "62.5%", "41.7%"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_override_changes_the_answer_and_can_be_taken_back(
    uploaded, data, label, value, before, after
):
    page = uploaded({"f.csv": data})
    assert before in page.text and after not in page.text
    page.choose(label, value)
    assert after in page.text
    assert [READING_LABELS[name.removesuffix(".f.csv")] for name in page.corrections] == [label]
    page.choose(label, type(value)())
    assert before in page.text and not page.corrections


def test_a_file_that_fails_shows_its_rows_and_the_menus_that_mend_it(uploaded):
    page = uploaded({"f.csv": UNLABELLED, "labels.csv": LABELS})
    assert page.roles == [{"image_id": "", "prob": ""}, {"name": "", "y_true": ""}]
    assert "not used" not in page.text
    page.choose("True classes from", "labels.csv")
    assert page.roles == [{"image_id": "id", "prob": "score"}, {"name": "id", "y_true": "truth"}]
    assert "f scores 62.5%" in page.text
    page.choose("Id column", "none")
    assert "f scores 25.0%" in page.text and "matched by row order" in page.text
    page.choose("Split column", "image_id")
    assert "'Split column' needs test or validation rows" in page.alerts
    page.choose("Split column", "")
    assert not page.app.error


@pytest.mark.parametrize("removed", ["v.csv", "labels.csv"])
def test_validation_rows_take_their_labels_from_a_third_file(uploaded, removed):
    page = uploaded({"f.csv": PLAIN, "v.csv": UNLABELLED, "labels.csv": LABELS})
    page.choose("Validation rows from", "v.csv")
    assert "'Validation classes from'" in page.alerts
    page.choose("Validation classes from", "labels.csv")
    assert "6 validation rows" in page.text
    assert page.roles[1:] == [
        {"image_id": "id", "prob": "score"},
        {"name": "id", "y_true": "truth"},
    ]
    page.remove(removed)
    if removed == "labels.csv":
        assert page.corrections == {"validation.f.csv"}
        page.choose("Validation rows from", "")
    assert "f scores 62.5%" in page.text and not page.corrections


def test_a_link_may_name_an_encoding_that_is_never_guessed(uploaded):
    files = {"f.csv": "y,p\nλψ,0.2\nψ,0.7\nλψ,0.6\n".encode("cp1253")}
    assert "λψ" not in uploaded(files).text
    assert "λψ and ψ 2 classes" in uploaded(files, **{"encoding.f.csv": "cp1253"}).text


def test_a_file_that_cannot_be_decoded_keeps_its_encoding_menu(uploaded):
    page = uploaded({"f.csv": b"\x00\x98\x81\xff" * 9})
    assert "'Encoding'" in page.alerts
    page.choose("Encoding", "cp949")
    assert "cannot be read as cp949" in page.alerts


def test_a_warning_is_shown_once_even_if_the_page_has_no_answer(uploaded):
    assert uploaded({"f.csv": MARKED}).alerts.count("with no label (or '-100')") == 1
    waiting = uploaded({"f.csv": MARKED}, dataset="uploads", files=["f.csv", "absent.csv"])
    assert waiting.alerts.count("with no label (or '-100')") == 1


def test_a_question_is_one_menu_and_its_answer_goes_into_the_link(uploaded):
    page = uploaded({"f.csv": WEIGHTED.replace(b"sample_", b"")})
    assert "Does 'weight' say how much each row counts?" in page.text
    assert "scores" not in page.text and not page.alerts
    assert not page.app.expander[0].proto.expanded
    assert page.menu("Your answer").options == [
        "Weight column: weight (yes, as a sampling weight)",
        "Weight column: none (no, all rows count alike)",
    ]
    page.choose("Your answer", repr((("weight", "weight"),)))
    assert "f scores 31.2%" in page.text and page.corrections == {"weight.f.csv"}


def test_a_file_that_asks_is_named_beside_the_others_verdict(uploaded):
    backwards = csv("y_true,prob", TRUTH, [1 - score for score in PERFECT])
    page = uploaded({"f.csv": PLAIN, "g.csv": backwards})
    page.choose("Kind", "probability")  # any action shows the uploads
    assert "Not compared yet" in page.alerts
    page.choose("Your answer", repr((("score_class", "0"),)))
    assert "100.0%" in page.text and "Not compared" not in page.alerts


def test_files_with_unlike_mixes_are_ranked_only_once_a_mix_is_chosen(uploaded):
    files = {"f.csv": PLAIN, "g.csv": csv("y_true,prob", TRUTH[:2], SCORES[:2])}
    page = uploaded(files, dataset="uploads", files=list(files), metric="accuracy")
    assert "Which class mix should the models be scored under?" in page.text
    page.choose("Your answer", repr((("deployment", "uniform"),)))
    assert "Which class mix" not in page.text and "37.5 points ahead" in page.text


def test_shared_files_show_their_first_rows_too(serve, tmp_path):
    (tmp_path / "f.csv").write_bytes(UNLABELLED)
    (tmp_path / "labels.csv").write_bytes(LABELS)
    read = ReadingOptions(options=Options(labels=(str(tmp_path / "labels.csv"),))).read(
        [str(tmp_path / "f.csv")]
    )
    page = Page(serve(served=shared.Served(*read))("own_models"))
    assert page.roles == [{"image_id": "id", "prob": "score"}, {"name": "id", "y_true": "truth"}]


def test_every_option_that_a_reader_names_has_a_control():
    code = "".join(path.read_text("utf-8") for path in ROOT.glob("longtail/readers/**/*.py"))
    named = {option.replace("-", "_") for option in re.findall(r"`--([a-z-]+)", code)}
    not_on_a_card = {"positive", "dataset", "threshold", "cost", "cost_rows", "by"}
    assert named <= {*READING_LABELS, *not_on_a_card, *ONLY_AT_LAUNCH}


def test_the_roles_are_in_view_at_once_and_follow_a_correction(server, page):
    visit(page, f"{server.url}/models")
    upload(page, {"f.csv": WEIGHTED})
    roles = page.locator(".first-rows .roles th")
    expect(roles).to_have_text(["truth", "score", "weight"])
    expect(roles.last).to_be_in_viewport(ratio=1)
    page.get_by_text("Correct the reading").click()
    choose(page, "Weight column", "none: all rows alike")
    expect(roles).to_have_text(["truth", "score", "not used"])
    expect(answer(page)).to_contain_text("62.5%")
    assert query(page)["weight.f.csv"] == ["none"]
