"""doctor, explain and check name one cause alike, and give its packages and facts as data."""

import re
from pathlib import Path

from installed_pair import IMPORT, app, core
from venvs import SUFFIX, module, shared

ROOT = Path(__file__).parents[2]


def test_another_pythons_library_has_one_cause_in_all_three(venv):
    content = module("ext", links=[shared("libpython3.2.so.1.0")])
    wheel = venv.publish("app", "1", {f"app/ext{SUFFIX}": content})
    venv.install(wheel)
    elsewhere = venv.python(IMPORT).replace(str(venv.prefix), "/srv/env")
    replies = [
        venv.doctor(),
        venv.symdb.json("explain", input=elsewhere, status=1),
        venv.symdb.json("check", wheel, status=1),
    ]
    assert [reply["findings"][0]["cause"] for reply in replies] == ["cpython-api"] * 3


def test_a_finding_names_its_packages_and_facts(venv):
    wheels = [core(venv, "1", "f"), core(venv, "2"), app(venv, "3", "f")]
    venv.symdb.index(*wheels)
    venv.install(*wheels[1:])
    finding = venv.diagnose(IMPORT, "provider-too-new")
    assert finding["consumer_package"] == {"name": "app", "version": "3"}
    assert finding["provider_package"] == {"name": "core", "version": "2"}
    facts = {fact["kind"]: fact for fact in finding["facts"]}
    assert [one["version"] for one in facts["exported-by"]["packages"]] == ["1"]
    assert facts["identified-build"]["artifact"] == wheels[1].name


def test_the_manual_lists_every_cause_and_kind_of_fact():
    def unlisted(pattern, source, *pages):
        names = re.findall(pattern, (ROOT / source).read_text())
        assert len(names) > 10
        text = "".join((ROOT / "docs" / page).read_text() for page in pages)
        return [name for name in names if f"`{name}`" not in text]

    causes = r'  CAUSE\(\w+, "(.*)"\)'
    assert not unlisted(causes, "core/results/cause_table.h", "diagnosing.md", "maintainers.md")
    assert not unlisted(r'kKind = "(.*)"', "core/results/evidence.h", "json.md")
