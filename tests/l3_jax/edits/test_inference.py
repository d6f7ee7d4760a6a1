"""The shipped model, on jobs that a model wrote for these tests."""

import pytest

from l3_jax.edits import infer
from l3_jax.edits.tasks import Task, as_example
from l3_jax.edits.training.evaluation import attempt, calibration, row_scores
from l3_jax.edits.training.generator.tasks import GeneratedTasks
from launch import load_model

# The first three rows of each are shown.
JOBS = {
    "initials": [
        ("John Smith", "JS"),
        ("Mary Ann Jones", "MAJ"),
        ("Bob Lee", "BL"),
        ("Émile Zola", "ÉZ"),
    ],
    "first name past a title": [
        ("Dr. Jane Doe", "Jane"),
        ("John Smith", "John"),
        ("Mrs. Ada Byron", "Ada"),
        ("Prof. Alan Turing", "Alan"),
        ("Li Wei", "Li"),
    ],
    "user name": [
        ("José García", "jgarcia"),
        ("Mary Jones", "mjones"),
        ("Zoë Müller", "zmuller"),
        ("René Côté", "rcote"),
    ],
    "Cyrillic initials": [
        ("Иванов Иван Ильич", "Иванов И.И."),
        ("Ли Анна Олеговна", "Ли А.О."),
        ("Ким Олег Юрьевич", "Ким О.Ю."),
        ("Ёж Ян Ильич", "Ёж Я.И."),
    ],
    "phone number": [
        ("5551234", "(555) 12-34"),
        ("2120199", "(212) 01-99"),
        ("4150123", "(415) 01-23"),
        ("3100000", "(310) 00-00"),
    ],
    "date in words": [
        ("14/03/2021", "14 March 2021"),
        ("01/12/1999", "1 December 1999"),
        ("25/07/2020", "25 July 2020"),
        ("05/06/2007", "5 June 2007"),
    ],
    "weekday": [
        ("2021-03-14", "Sunday"),
        ("2021-03-15", "Monday"),
        ("29 Feb 2020", "Saturday"),
        ("Jan 3, 2024", "Wednesday"),
    ],
    "half-hour slot": [
        ("14:40", "2:30 PM-3:00 PM"),
        ("09:05", "9:00 AM-9:30 AM"),
        ("17:59", "5:30 PM-6:00 PM"),
        ("11:30", "11:30 AM-12:00 PM"),
    ],
    "dollars": [
        ("1234.5", "$1,234.50"),
        ("99", "$99.00"),
        ("1000000", "$1,000,000.00"),
        ("0.456", "$0.46"),
    ],
    "age band": [("23", "20-29"), ("47", "40-49"), ("35", "30-39"), ("60", "60-69"), ("8", "0-9")],
    "invoice number": [
        ("7", "INV-00007"),
        ("42", "INV-00042"),
        ("123", "INV-00123"),
        ("51234", "INV-51234"),
    ],
    "new delimiter": [
        ("red,green,blue", "red; green; blue"),
        ("a,b", "a; b"),
        ("one", "one"),
        ("x,y,z,w", "x; y; z; w"),
    ],
    "optional middle name": [
        (["John", "A", "Smith"], "John A Smith"),
        (["Mary", "", "Jones"], "Mary Jones"),
        (["Bob", "C", "Lee"], "Bob C Lee"),
        (["Ann", "", "Wu"], "Ann Wu"),
        (["Al", "B", "Cy"], "Al B Cy"),
    ],
    "either order of names": [
        ("Smith, John", "John"),
        ("Mary Jones", "Mary"),
        ("Lee, Bob", "Bob"),
        ("Ann Wu", "Ann"),
        ("Diaz, Al", "Al"),
    ],
    "grams": [
        ("5 kg", "5000"),
        ("300 g", "300"),
        ("1.2 kg", "1200"),
        ("45 g", "45"),
        ("2 kg", "2000"),
    ],
    "inches to centimetres": [
        ("2 in", "5.08 cm"),
        ("37 in", "94 cm"),
        ("0.7 in", "1.78 cm"),
        ("13 in", "33 cm"),
        ("5.5 in", "14 cm"),
        ("1.1 in", "2.79 cm"),
    ],
    "count of marks": [("a;b;c", "2"), ("red;green", "1"), ("1;2;3;4;5", "4"), ("x;y;z;w", "3")],
    "codes to labels": [
        ("M", "Male"),
        ("F", "Female"),
        ("M", "Male"),
        ("F", "Female"),
        ("M", "Male"),
    ],
}


@pytest.fixture(scope="module")
def model():
    return load_model("edits")


@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_everyday_jobs(model, job):
    inputs, outputs = zip(*job[3:], strict=True)
    found = infer(model, job[:3], inputs)
    assert (found.outputs, found.fitted, found.typos) == (list(outputs), 3, []), found.description


def test_the_english_alone_gives_the_same_cells(model):
    described = 0
    for number, task in enumerate(GeneratedTasks(1, "test", 24)):
        inputs = [example.row for example in task.examples]
        columns = [f'the "{index}" word' for index in range(len(inputs[0]))]
        found = infer(model, task.examples[: 1 + number % 3], inputs, columns=columns)
        if found.description:
            again = infer(model, [], inputs, description=found.description, columns=columns)
            assert again.outputs == found.outputs, found.description
            assert found.fitted == 1 + number % 3 - len(found.typos), found.description
            described += 1
    assert described > 18


def test_rows_on_which_rules_disagree_are_marked_and_one_is_asked_for(model):
    inputs = ["08/08/2021", "03/04/2021", "09/09/1999"]
    found = infer(
        model,
        [("01/01/2020", "January"), ("05/05/2021", "May"), ("12/12/1987", "December")],
        inputs,
    )
    assert found.confidences[1] < min(0.9, found.confidences[0], found.confidences[2])
    assert (found.doubtful[1], found.next_row) == (True, 1)
    other = ({"March", "April"} - {found.outputs[1]}).pop()
    assert found.notes[1] == f'another rule that fits gives "{other}"'


@pytest.mark.parametrize(
    "job",
    [
        [("France", "Paris")],
        [("France", "Paris"), ("Japan", "Tokyo")],
        [("France", "Paris"), ("Germany", "Berlin"), ("Spain", "Madrid")],
    ],
)
def test_a_fact_to_look_up_is_no_rule(model, job):
    found = infer(model, job, ["Italy"])
    assert (found.description, found.outputs, found.confidences) == (None, [""], [0])
    assert found.notes == ["no rule fits the examples"]


@pytest.mark.parametrize(
    ("job", "typo"),
    [
        ([("John Smith", "SMITH"), ("Mary Ann Jones", "JONSE"), ("Bob Lee", "LEE")], 1),
        (
            [
                ("3/14/2021", "2021-03-14"),
                ("12/21/1999", "1999-12-21"),
                ("7/4/2020", "2020-07-05"),
                ("1/2/2003", "2003-01-02"),
            ],
            2,
        ),
        ([(f"id {n}", f"#{n + (n == 130)}") for n in range(100, 140)], 30),
    ],
)
def test_the_one_example_that_does_not_fit_is_named(model, job, typo):
    found = infer(model, job)
    assert (found.typos, found.fitted) == ([typo], len(job) - 1)


def test_a_row_to_which_the_rule_does_not_apply_says_why(model):
    found = infer(model, [], ["a b", "a", " "], description="the second word")
    assert (found.outputs, found.confidences) == (["b", "", ""], [1, 0, 0])
    assert found.notes == ["", "cannot find the second word", "the input is blank"]


def test_a_rare_row_of_a_long_table_is_looked_at(model):
    """Only it shows whether a leading zero is kept, and its shape is that of all the others."""
    inputs = [f"{n}/{n + 1}/{n % 7}" for n in range(100, 400)] + ["111/0222/3"]
    found = infer(model, [("12/34/5", "34"), ("6/789/1", "789"), ("22/1/9", "1")], inputs)
    assert found.confidences[-1] < found.confidences[0]


@pytest.mark.parametrize(
    ("examples", "inputs", "message"),
    [
        ([("a" * 501, "b")], [], "501 characters, and the limit is 500"),
        ([(["a"] * 11, "b")], [], "takes 1 to 10"),
        ([("a", "b")], [["a", "b"]], "same number of columns"),
        ([("a", 1)], [], "an output is a string"),
        ([], ["a"], "no example"),
        ([("a", "b")], {"name": ["a"]}, "inputs is a list"),
        ([("a", "b")], type("DataFrame", (list,), {"columns": ["name"]})(), "not a DataFrame"),
    ],
)
def test_refusals(model, examples, inputs, message):
    with pytest.raises(ValueError, match=message):
        infer(model, examples, inputs)


def test_scores_count_wrong_rows_among_the_unmarked(model):
    job = [
        ("ab cd", "CD"),
        ("e fgh", "FGH"),
        ("ijk l", "L"),
        ("mn op", "OP"),
        ("qr st", "ST"),
        ("uv wx", "wrong"),
        ("12 34", "none"),
    ]
    done = attempt(model, Task("", tuple(as_example(*pair) for pair in job)), shown=3)
    found = done.found._replace(notes=["", "", "", "check"])
    assert (done.right, done.solved) == ([True, True, False, False], False)
    assert row_scores([done._replace(found=found)]) == pytest.approx(
        {"rows": 4, "rows_right": 1 / 2, "rows_unmarked": 3 / 4, "unmarked_wrong": 1 / 3}
    )
    found = found._replace(confidences=[0.99, 0.9, 0.95, 0.0], doubtful=[False] * 4)
    bands = calibration([done._replace(found=found)])
    assert [(band["from"], band["rows"], band["right"]) for band in bands] == [
        (0, 0, None),
        (0.5, 0, None),
        (0.9, 2, 0.5),
        (0.99, 1, 1),
    ]


@pytest.mark.parametrize("placeholder", ["", "-", "n/a", "#N/A", "Unknown"])
def test_a_row_with_no_value_changes_nothing_for_the_others(model, placeholder):
    examples = [("Ann Lee", "Lee, A"), ("Bo Diaz", "Diaz, B"), ("Cy Wu", "Wu, C")]
    rows = ["Di Ng", "Ed Ho", "Flo Park"]
    tidy, untidy = infer(model, examples, rows), infer(model, examples, [*rows, placeholder])
    assert untidy.outputs[:3] == tidy.outputs
    assert untidy.confidences[:3] == pytest.approx(tidy.confidences, abs=0.05)
    assert untidy.notes[3]


def test_a_row_that_is_left_empty_casts_no_doubt_on_the_others(model):
    examples = [("10/12/1815", "Dec 1815"), ("23/6/1912", "Jun 1912"), ("19/1/1906", "Jan 1906")]
    found = infer(model, examples, ["23/3/1882", "15/1/1850", "ask her"])
    assert found.outputs == ["Mar 1882", "Jan 1850", ""]
    assert not any(found.doubtful)


@pytest.mark.parametrize(
    "examples",
    [
        [("blue van", "a blue van"), ("oak tree", "an oak tree"), ("chair", "a chair")],
        [("cat", "cats"), ("dog", "dogs"), ("bus", "buses")],
        [(["Al Roy", "m"], "Mr. Roy"), (["Bo Kim", "m"], "Mr. Kim"), (["Di Paz", "f"], "Ms. Paz")],
    ],
)
def test_an_exception_among_three_examples_is_not_called_a_typo(model, examples):
    found = infer(model, examples)
    assert (found.typos, found.description) == ([], None)


def test_fractions_and_days_between_dates_fit_all_their_examples(model):
    fractions = [("3/4", "0.75"), ("10/4", "2.5"), ("7/10", "0.7")]
    days = [
        (["2023-04-01", "2023-04-06"], "5"),
        (["2023-04-10", "2023-04-21"], "11"),
        (["2023-06-03", "2023-06-05"], "2"),
    ]
    assert infer(model, fractions, ["1/2"]).outputs == ["0.5"]
    assert infer(model, days, [["2023-01-30", "2023-02-02"]]).outputs == ["3"]


def test_a_rule_that_misses_one_of_four_examples_marks_every_cell(model):
    found = infer(
        model,
        [("Al Roy", "ROY"), ("Bo Jones", "JONSE"), ("Di Paz", "PAZ"), ("Ed Kim", "KIM")],
        ["Jo Wu"],
    )
    assert (found.outputs, found.notes) == (["WU"], ["the rule misses 1 of 4 examples"])


def test_a_solid_rule_outlives_an_exception_and_its_cells_are_marked(model):
    job = [
        ("Oak desk 531 kg, new", "531 kg"),
        ("Big red lamp 52 kg, used", "52 kg"),
        ("Pine bed 77 kg, new", "ask Jo"),
    ]
    found = infer(model, job, ["Steel shelf 18 kg, used"])
    assert (found.outputs, found.doubtful, found.typos) == (["18 kg"], [True], [])


def test_two_typos_among_many_examples_are_both_named(model):
    examples = [(f"order {n} sent", f"#{n}") for n in range(1000, 1200)]
    examples[0], examples[150] = ("order 1000 sent", "#100"), ("order 1150 sent", "#1510")
    found = infer(model, examples, ["order 2345 sent"])
    assert (found.typos, found.outputs, found.doubtful) == ([0, 150], ["#2345"], [False])


def test_a_description_is_as_good_as_its_record_on_the_examples(model):
    examples = [("Al Roy", "Roy"), ("Bo Kim", "Kim"), ("Paz, Di", "Paz")]
    found = infer(model, examples, ["Ed Wu"], description="the last word")
    assert (found.outputs, found.confidences, found.doubtful) == (["Wu"], [0.6], [True])
    found = infer(model, examples, ["Ed Wu"], description="the text in capitals")
    assert (found.outputs, found.notes) == ([""], ["the description fits no example"])


@pytest.mark.parametrize(
    ("job", "usual", "odd"),
    [
        (
            [
                ("02/03/2020", "2020-03-02"),
                ("04/05/2020", "2020-05-04"),
                ("06/07/2020", "2020-07-06"),
            ],
            "08/09/2020",
            "30/02/2020",
        ),
        ([("5 kg", "5000"), ("12 kg", "12000"), ("1.2 kg", "1200")], "2 kg", "3 lb"),
        ([("$1.5M", "1500000"), ("$2M", "2000000"), ("$12M", "12000000")], "$4M", "$2.5M CR"),
        ([("$1,200", "1200"), ("$45", "45"), ("$310", "310")], "$77", "$5 CR"),
        ([(["2", "a"], "6"), (["4", "a"], "12"), (["5", "a"], "15")], None, ["7", "b"]),
        ([("Utah", "UT"), ("Idaho", "ID"), ("Oregon", "OR")], None, "New Mexico"),
    ],
)
def test_a_row_with_something_that_no_example_had_is_marked(model, job, usual, odd):
    found = infer(model, job, [row for row in (odd, usual) if row])
    assert found.notes[0] and not any(found.notes[1:]), found
