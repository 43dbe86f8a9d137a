import pytest

from benchmark import __main__ as benchmark
from benchmark import measuring


@pytest.mark.parametrize(("figure", "exit_code"), [(2, 0), (2.01, 1)])
def test_the_benchmark_exits_1_if_it_misses_a_goal(monkeypatch, figure, exit_code):
    monkeypatch.setattr(measuring, "MISSED", [])
    monkeypatch.setattr(benchmark, "run_in_a_scratch_project", lambda part: part())
    parts = {"first": lambda: measuring.show("a cost", figure, 2), "last": lambda: measuring.show("another", 1, 2)}
    monkeypatch.setattr(benchmark, "PARTS", parts)
    assert benchmark.main([]) == exit_code
