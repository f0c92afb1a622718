from echoslide.core.cli.terminal import print_table


def test_a_table_that_is_too_wide_breaks_no_word(capsys, monkeypatch):
    titles, rows = ["File", "Pattern"], [["a-long-file-name.png", "polycystic"]]
    monkeypatch.setenv("COLUMNS", "80")
    print_table(titles, rows)
    assert [line.split() for line in capsys.readouterr().out.splitlines()] == [titles, *rows]
    monkeypatch.setenv("COLUMNS", "20")
    print_table(titles, rows)
    assert capsys.readouterr().out == "File     a-long-file-name.png\nPattern  polycystic\n"
