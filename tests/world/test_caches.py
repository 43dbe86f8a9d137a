"""A hook finds what its launcher has downloaded, and cannot harm it."""

from lab import seen, snapshot


def test_a_world_has_a_copy_of_the_packages_that_a_hook_needs(lab, monkeypatch):
    cache = lab.root / "uv-cache"
    monkeypatch.setenv("UV_CACHE_DIR", str(cache))
    for package, metadata in {"named": "Requires-Dist: Needed>=1\n", "needed": "", "unrelated": ""}.items():
        archive = cache / "archive-v0" / package
        (archive / "x.dist-info").mkdir(parents=True)
        (archive / "x.dist-info/METADATA").write_text(metadata)
        (cache / "wheels-v5/pypi" / package).mkdir(parents=True)
        (cache / "wheels-v5/pypi" / package / "1.0").symlink_to(archive)
    before = snapshot(cache)
    hook = ': uv run --with named; cd "$UV_CACHE_DIR"; echo $(ls archive-v0); rm -r wheels-v5/pypi/*/1.0/*'
    assert seen(lab, hook) == ["named needed"]
    assert snapshot(cache) == before


def test_what_uv_says_about_the_replay_is_not_part_of_a_reason(lab):
    warning = "warning: `--no-sync` is a no-op for Python scripts with inline metadata, which always run in isolation"
    hook = f"printf '%s\\n' 'Installed 1 package in 7ms' '{warning}' no >&2; exit 2"
    assert lab.pair(hook, hook).rows[0].fleet.reasons == ("no",)
