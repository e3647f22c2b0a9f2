from tests.digest.support import configured, digest_of, labelled, triaged
from triage.assemble import ClassifierSettings, assemble
from triage.issue import Issue


def labels_for(config, title):
    pipeline = assemble(config, ClassifierSettings(), None, print)
    return pipeline.plan(Issue(1, title, "It raises an error.", by_maintainer=True)).plan.add_labels


def test_the_lines_that_it_suggests_do_mend_the_labels(bot, tmp_path):
    title = "CUDA error in the zorblat"
    for number in range(3):
        wrong = labelled(bot, f"{title} {number}", "module: cuda")
        wrong.unlabel("module: cuda")
        wrong.label("module: fft")
        labelled(bot, f"CUDA error in a kernel {number}", "module: cuda")
    advice = {each.label: each for each in digest_of(bot).advice}
    assert "They added `module: fft` to 3" in advice["module: cuda"].problem
    mended = configured(tmp_path, "\n".join(each.example for each in advice.values()))
    assert set(labels_for(bot.config, title)) & advice.keys() == {"module: cuda"}
    assert set(labels_for(mended, title)) & advice.keys() == {"module: fft"}


def test_each_kind_of_mistake_names_its_own_setting(bot, tmp_path):
    bot.config = configured(tmp_path, '[[rules]]\nname = "Windows"\nwhen = { title = "win" }\nadd = "module: windows"')
    for _ in range(3):
        for label in ("module: windows", "oncall: jit", "module: compile ux", "module: crash"):
            labelled(bot, "A", label).unlabel(label)
        labelled(bot, "A", "module: nn").label("module: brand new", "high priority")
        triaged(bot, "rounding").reopen()
    assert {(each.label, each.setting) for each in digest_of(bot).advice} == {
        (None, "certainty.close"),
        (None, "certainty.grave"),
        ("module: windows", "rules"),
        ("oncall: jit", "certainty.queue"),
        ("module: compile ux", "compiler.last_resort"),
        ("module: crash", "evidence.signals.crash"),
        ("module: brand new", "labels.json"),
    }


def test_rare_mistakes_and_those_within_the_target_precision_call_for_nothing(bot):
    issues = [labelled(bot, "A", "module: nn") for _ in range(20)]
    for issue in issues[:3]:
        issue.unlabel("module: nn")
    for issue in issues:
        issue.close()
    for _ in range(2):
        labelled(bot, "A", "module: cuda").unlabel("module: cuda")
    assert digest_of(bot).advice == ()
