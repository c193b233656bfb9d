"""OAI-PMH, against a repository that pages, fails and hangs."""

from datetime import UTC, datetime
from urllib.parse import parse_qsl, urlsplit

import pytest

from bookwheel.errors import SourceError
from bookwheel.ingest.load.batches import post_copies
from tests.sync.synced import TITLES
from tests.sync.systems import field, marcxml
from tests.sync.web import FAULTS, serving_site


def record(number, *copies, **more):
    held = "".join(field("952", a="MAIN", p=barcode) for barcode in copies)
    return marcxml(number, more=held + field("999", c=number), **more)


class Repository:
    def __init__(self):
        self.records = {number: ("2024", record(number, f"B{number}")) for number in range(1, 21)}
        self.name = "library"
        self.granularity, self.most_listed, self.tokens_expire = "YYYY-MM-DDThh:mm:ssZ", None, False

    def save(self, number, xml):
        self.records[number] = (f"{datetime.now(UTC):%FT%TZ}", xml)

    def answer(self, path, _headers, _body):
        asked = dict(parse_qsl(urlsplit(path).query))
        verb = asked.pop("verb")
        inner = getattr(self, verb.lower())(asked)
        inner = inner if inner.startswith("<error") else f"<{verb}>{inner}</{verb}>"
        date = f"<responseDate>{datetime.now(UTC):%FT%TZ}</responseDate>"
        body = f'<OAI-PMH xmlns="http://www.openarchives.org/OAI/2.0/">{date}{inner}</OAI-PMH>'
        return 404 if "noRecordsMatch" in inner else 200, body.encode()

    def identify(self, _):
        return f"<granularity>{self.granularity}</granularity>"

    def listmetadataformats(self, _):
        names = ("oai_dc", "marcxml")
        return "".join(
            f"<metadataFormat><metadataPrefix>{n}</metadataPrefix></metadataFormat>" for n in names
        )

    def listrecords(self, asked):
        return self._page(asked, self._record, None)

    def listidentifiers(self, asked):
        return self._page(asked, self._header, self.most_listed)

    def getrecord(self, asked):
        number = int(asked["identifier"].rpartition("-")[2])
        return self._record(number) if number in self.records else '<error code="idDoesNotExist"/>'

    def _page(self, asked, shown, most):
        if token := asked.pop("resumptionToken", ""):
            if asked or self.tokens_expire:
                self.tokens_expire = False
                return f'<error code="{"badArgument" if asked else "badResumptionToken"}"/>'
        elif asked["metadataPrefix"] != "marcxml" or len(asked.get("from", "")) > len(
            self.granularity
        ):
            return '<error code="badArgument"/>'
        start, _, since = (token or f"0/{asked.get('from', '')}").partition("/")
        listed = [n for n, (at, _) in self.records.items() if at >= since][:most][int(start) :]
        following = f"{int(start) + 6}/{since}" if len(listed) > 6 else ""
        page = "".join(map(shown, listed[:6])) + f"<resumptionToken>{following}</resumptionToken>"
        return page if listed else '<error code="noRecordsMatch"/>'

    def _header(self, number):
        status = "" if self.records[number][1] else ' status="deleted"'
        return f"<header{status}><identifier>oai:{self.name}:r-{number}</identifier></header>"

    def _record(self, number):
        xml = self.records[number][1]
        return (
            f"<record>{self._header(number)}{f'<metadata>{xml}</metadata>' if xml else ''}</record>"
        )


@pytest.fixture
def oai(connect):
    repository = Repository()
    with serving_site(repository.answer) as repository.site:
        repository.ours = connect("oai-pmh", f"{repository.site.url}/oai?verb=Identify")
        yield repository


@pytest.mark.parametrize("granularity", ["YYYY-MM-DD", "YYYY-MM-DDThh:mm:ssZ"])
def test_records_and_their_copies_follow_the_repository(oai, granularity):
    oai.granularity = granularity
    assert oai.ours.sync() == {"titles added or changed": 20, "copies added or changed": 20}
    assert oai.ours.sync() == {}
    oai.save(1, None)
    oai.save(2, record(2))
    oai.save(3, record(3, "B3", title="A new\x1b name~").replace("~", "&#27;\uffff"))
    oai.save(21, record(21, "B21"))
    oai.ours.sync()
    assert oai.ours.shown() == TITLES - {"1", "2"} | {"21"}
    assert oai.ours.title(3).title == "A new name"
    assert oai.ours.status()["shelves_at"] is None


def test_only_a_record_that_is_confirmed_gone_is_removed(oai):
    oai.ours.sync()
    del oai.records[5]
    oai.most_listed = 17
    assert oai.ours.reconcile() == {"titles removed": 1}
    oai.most_listed = 9
    with pytest.raises(SourceError, match="lacks 10 of the 19 titles"):
        oai.ours.reconcile()
    assert oai.ours.shown() == TITLES - {"5"}


@pytest.mark.parametrize("settings", ["sqlite"], indirect=True)
@pytest.mark.parametrize("fault", FAULTS)
def test_a_harvest_that_fails_removes_nothing_and_resumes(oai, connect, fault):
    hasty = connect("oai-pmh", oai.ours.database.settings.source_address, source_seconds=0.5)
    for failing, shown in (("Token=12", 12), ("Identifiers&resumptionToken=6", 20)):
        oai.site.fault = lambda request, failing=failing: failing in request and fault
        with pytest.raises(SourceError):
            (hasty if fault in ("hang", "trickle") else oai.ours).sync()
        assert len(oai.ours.shown()) == shown
    assert sum("ListRecords&resumptionToken=6" in each for each in oai.site.requests) == 1


def test_titles_stay_when_the_repository_is_renamed(oai):
    oai.ours.sync()
    oai.name = "renamed"
    assert oai.ours.sync(full=True) == {}


def test_what_a_harvest_that_ended_early_missed_is_fetched(oai):
    oai.listrecords = lambda asked: oai._page(asked, oai._record, 9)
    oai.ours.sync()
    assert oai.ours.shown() == TITLES


def test_a_stray_copy_in_one_record_replaces_none_that_were_posted(oai):
    oai.records = {number: ("2024", record(number)) for number in range(1, 21)}
    oai.ours.sync()
    post_copies(oai.ours.database, [{"copy_id": n, "title_id": n, "status": "in"} for n in TITLES])
    oai.save(1, record(1, "of another library"))
    oai.ours.sync()
    oai.ours.sync(full=True)
    assert oai.ours.on_shelf() == TITLES


def test_an_expired_token_starts_the_list_again(oai):
    oai.site.fault = lambda request: "Token=12" in request and "error"
    with pytest.raises(SourceError):
        oai.ours.sync()
    oai.site.fault, oai.tokens_expire = lambda _: None, True
    oai.ours.sync()
    assert oai.ours.shown() == TITLES


def test_a_busy_server_is_asked_again(oai):
    busy = [(503, b"Later")] * 2
    oai.site.answer = lambda *request: busy.pop() if busy else oai.answer(*request)
    oai.ours.sync()
    assert oai.ours.shown() == TITLES


def test_a_list_that_goes_in_circles_is_given_up(oai):
    oai.site.answer = lambda path, *rest: oai.answer(path.replace("Token=12", "Token=0"), *rest)
    with pytest.raises(SourceError, match="same page"):
        oai.ours.sync()


def test_a_redirect_is_reported_without_the_password(oai, connect):
    oai.site.fault = lambda _: "redirect"
    with pytest.raises(SourceError, match=r"redirects to http://127\S+/sign-in"):
        connect("oai-pmh", oai.site.url.replace("//", "//me:hunter2@")).sync()
