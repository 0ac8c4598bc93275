import pytest

from secondchair import ConfigError, Project


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("decision =", "decison =", 'tickets: "decison" is not a known key. Did you mean "decision"?'),
        ("[models.default]", "[model.default]", '"model" is not a known key. Did you mean "models"?'),
        ('decision = "Outcome"', "", "tickets.decision is missing"),
        ('"round_robin"', '"roundrobin"', 'teams.panel.kind: "roundrobin" is not a known kind. Did you mean'),
        ('name = "judge"', 'name = "the judge"', 'teams.panel.agents[1].name: "the judge" cannot name an agent'),
        ("[models.default]", "[models.other]", 'teams.panel uses the model "default". Add a [models.default]'),
        ('["Text"]', '["Text", "outcome"]', '"Outcome" is the human decision, so the team must not see it'),
        ("[teams", "[policy]\nmin_consistency = 95\n[teams", 'less than 1, or "second_person". Write 95%'),
        ("[teams", '[decisions]\na = { aliases = ["B"] }\nb = {}\n[teams', '"b" stands for both a and b'),
        ('id = "Id"', 'time_zone = "Berlin"', 'tickets.time_zone: "Berlin" is not a time zone'),
        ('id = "Id"', "id = “Id”", "line 4"),
    ],
)
def test_a_mistake_names_the_key_and_the_remedy(desk, old, new, message):
    with pytest.raises(ConfigError) as refusal:
        Project.load(desk.edit(old, new).config)
    assert message in str(refusal.value)
    assert len(str(refusal.value).splitlines()) == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("http://", "http://me:sk-SECRET@"),
        ("/v1", "/v1?key=sk-SECRET"),
        ("[teams", 'api_key_env = "sk-SECRET"\n[teams'),
        ("[teams", 'api_key = "sk-SECRET"\n[teams'),
    ],
)
def test_a_key_in_the_file_is_refused_and_not_repeated(desk, old, new):
    with pytest.raises(ConfigError, match="api_key_env") as refusal:
        Project.load(desk.edit(old, new).config)
    assert "SECRET" not in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_config_saved_on_windows_reads_the_same(desk, encoding):
    clean = desk.edit("Apply the policy.", "Prüfe die Gebühr für das Café.").project.config
    desk.config.write_bytes(desk.config.read_text("utf-8").replace("\n", "\r\n").encode(encoding))
    assert desk.project.config == clean


def test_with_several_teams_one_must_be_named_or_be_the_default(desk):
    desk.configure(rest='[teams.baseline]\nkind = "precedent"')
    with pytest.raises(ConfigError, match=r"--team.*panel, baseline"):
        desk.project.readiness()
    assert desk.edit("[tickets]", 'default_team = "baseline"\n[tickets]').project.readiness().team == "baseline"
