import pytest

from caremi.ledger.recording import _with_judged_claim
from caremi.schemas.construction import FactRow


@pytest.mark.parametrize(("new_tail", "claim"), [("夜间磨牙", "judged"), ("面部丑陋", "new"), ("丑陋面容", "new")])
def test_a_claim_lapses_when_the_graph_gains_its_false_tail_in_any_wording(new_tail, claim):
    fact = FactRow("1", "1", "临床表现", "", "strong", (), "new", "", "{}", ends=("佝偻病", "方颅"))
    judged = {"1": ["judged", [], ["丑陋面容", "方颅"]]}
    assert _with_judged_claim(fact, judged, lambda: {"佝偻病": ["方颅", new_tail]}).claim == claim
