def test_a_melody_search_does_not_load_what_numba_needs_only_to_compile(cli, tunes):
    search = ("melody", "C4 C4 G4 G4 A4 A4 G4")
    compiling = cli(*search, on=tunes)
    cached = cli(*search, on=tunes, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "Twinkle" in cached.stdout
    assert cached.stdout == compiling.stdout
    assert "numba.core.caching" in cached.stderr
    assert "numba.np.random" not in cached.stderr
    assert "scipy.linalg" not in cached.stderr
