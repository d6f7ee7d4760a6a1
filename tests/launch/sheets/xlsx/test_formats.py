import datetime
import random

import pytest
from openpyxl.utils.datetime import from_excel

from launch.sheets.xlsx.format_codes import UnknownFormat
from launch.sheets.xlsx.formats import NumberFormat

ACCOUNTING = r'_("$"* #,##0.00_);_("$"* \(#,##0.00\);_("$"* "-"??_);_(@_)'
PHONE = r"[<=9999999]###\-####;\(###\)\ ###\-####"
SHOWN = [
    ("General", 4.35 * 100, "435"),
    ("General", -0.00005, "-0.00005"),
    ("General", 123456789012345, "123456789012345"),
    ('General" kg"', 2.5, "2.5 kg"),
    ("@", 7, "7"),
    ("000-00-0000", 12345678, "012-34-5678"),
    ("00000-0000", 5011234, "00501-1234"),
    (r"000\.000\.000\-00", 1234567890, "012.345.678-90"),
    ('"ID-"0000', 7, "ID-0007"),
    (PHONE, 5550143, "555-0143"),
    (PHONE, 2025550143, "(202) 555-0143"),
    ("0.0%", 0.075, "7.5%"),
    ("0.00", 2.675, "2.68"),  # as a binary fraction it is a little less
    ("0.00", -0.001, "0.00"),
    ("0.0#", 3, "3.0"),
    ("#,##0", 999999.5, "1,000,000"),
    ("$#,##0.00", -1234.5, "-$1,234.50"),
    (r"#,##0.00\ [$€-407];[Red]\-#,##0.00\ [$€-407]", -1234.5, "-1,234.50 €"),
    (ACCOUNTING, -1234.5, "$(1,234.50)"),
    (ACCOUNTING, 0, "$-"),
    ("0.00E+00", 0.00012345, "1.23E-04"),
    ("0.00E+00", 9999, "1.00E+04"),
    ("##0.0E+0", 12345, "12.3E+3"),
    ("yyyy-mm-dd hh:mm", 44260, "2021-03-05 00:00"),
    ("yyyy-mm-dd hh:mm", 44260.29166666666, "2021-03-05 07:00"),
    ("DD.MM.YYYY", 45000, "15.03.2023"),
    ("[$-409]d\\-mmm\\-yy;@", 45000, "15-Mar-23"),
    ("[$-F800]dddd, mmmm d, yyyy", 45000, "Wednesday, March 15, 2023"),
    ("[$-407]d. mmmm yyyy", 45000, "15. März 2023"),
    ('yyyy"年"m"月"d"日"', 45000, "2023年3月15日"),
    ("h:mm AM/PM", 0.02, "12:28 AM"),
    ("mm:ss.0", 0.001, "01:26.4"),
    ("[h]:mm", 1.104166666666667, "26:30"),
]


@pytest.mark.parametrize(("code", "number", "text"), SHOWN)
def test_a_number_is_shown_and_its_text_is_read_back(code, number, text):
    number_format = NumberFormat(code)
    assert number_format.show(number) == text
    assert number_format.show(number_format.read(text)) == text


@pytest.mark.parametrize(
    ("code", "number", "text"),
    [
        ("# ?/?", -2.675, "-2 2/3"),
        ("# ?/8", 0.5, "4/8"),
        ('0.0,,"M"', 12345678, "12.3M"),
        ("0;-0;;@", 0, ""),
        ("d-mmm", 45000, "15-Mar"),
        ("yyyy", 1e9, "########"),
    ],
)
def test_some_texts_do_not_settle_a_number(code, number, text):
    assert NumberFormat(code).show(number) == text
    assert not NumberFormat(code).read(text)


@pytest.mark.parametrize(
    ("code", "text", "number"),
    [
        ("$#,##0.00", "$1800.5", 1800.5),
        ("$#,##0.00", "$-3.00", -3),
        (ACCOUNTING, "-$3.00", -3),
        ("0.0%", "7.5%", 0.075),
        ("dd/mm/yy", "5/3/21", 44260),
        ("mmm yyyy", "Mar 2021", 44256),
        ("General", "007", None),
        ("General", "1234567890123456", None),
        ("General", "12 kg", None),
        ("General", "1-2", None),
        ("0.0%", "7.5", None),
        ("dd/mm/yyyy", "31/02/2021", None),
        ("h:mm", "25:00", None),
    ],
)
def test_text_becomes_a_number_only_if_nothing_is_lost(code, text, number):
    assert NumberFormat(code).read(text) == number


def test_dates_agree_with_openpyxl():
    draw, iso = random.Random(0), NumberFormat("yyyy-mm-dd hh:mm:ss")
    for days in [1, 59, 61, *(draw.randrange(61, 80_000) for _ in range(300))]:
        serial = days + draw.randrange(86_400) / 86_400
        moment = from_excel(serial) + datetime.timedelta(seconds=0.5)
        assert iso.show(serial) == f"{moment:%Y-%m-%d %H:%M:%S}"
        assert iso.read(iso.show(serial)) == pytest.approx(serial, abs=1e-7)
    assert NumberFormat("yyyy-mm-dd", is_1904=True).show(1) == "1904-01-02"


@pytest.mark.parametrize("code", ["[$-411]ge.m.d", "[DBNum1]0", "B2dd/mm", "[$-1060401]mmm", '"0'])
def test_other_calendars_and_numerals_are_refused(code):
    with pytest.raises(UnknownFormat):
        NumberFormat(code)


def test_a_format_may_show_words_in_place_of_the_digits():
    assert [NumberFormat('"{Yes}";;"No"').show(number) for number in (25, 0)] == ["{Yes}", "No"]
