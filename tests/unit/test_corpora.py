import pytest

from alento.errors import InputError
from alento.text import files
from alento.training.data import corpora
from alento.training.data.corpora import read_corpus

TABLE = 'file,text,speaker\na.wav,"Olá, ""Zé"".",ana\nmore/b.wav,Good night.,rui\n'
TABLE_ROWS = [("a.wav", 'Olá, "Zé".', "ana"), ("more/b.wav", "Good night.", "rui")]
COMMON_VOICE_HEADER = "client_id\tpath\tsentence_id\tsentence\tup_votes\tsegment\n"


@pytest.fixture
def read(tmp_path):
    """Write lists and empty recordings, and return the utterances as tuples with the reports."""

    def read(layout, lists, recordings=("a.wav", "more/b.wav"), path=""):
        for name, content in (dict.fromkeys(recordings, b"") | lists).items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        reports = []
        utterances = read_corpus(layout, tmp_path / path, reports.append)
        return [(u.audio.relative_to(tmp_path).as_posix(), u.text, u.speaker) for u in utterances], reports

    return read


def test_ljspeech_prefers_the_normalised_text_and_takes_quotes_as_text(read):
    metadata = 'a|"In 1455,|"In fourteen fifty-five,\nb|he said."|\n\n"c.wav"|"Two cells."\nd|x|y|z\nno pipes\n'
    rows, reports = read("ljspeech", {"metadata.csv": metadata}, [f"wavs/{name}.wav" for name in "abcd"])
    assert rows == [
        ("wavs/a.wav", '"In fourteen fifty-five,', ""),
        ("wavs/b.wav", 'he said."', ""),
        ("wavs/c.wav", "Two cells.", ""),
    ]
    assert [report.split("metadata.csv, ")[1][:39] for report in reports] == [
        f"line {line} is skipped: it is not name|text " for line in (5, 6)
    ]


def test_librispeech_is_found_at_any_depth_and_put_in_ordinary_case(read):
    lists = {
        "dev/19/198/19-198.trans.txt": "19-198-0000 'TIS WHAT I SAID I'M IN\n19-198-0001\n",
        "dev/19/198/._19-198.trans.txt": b"\0\5",  # as macOS leaves them
        "26/495/26-495.trans.txt": "26-495-0000 Already Mr. Lee's.\n",
    }
    recordings = ["26/495/26-495-0000.flac", "dev/19/198/19-198-0000.flac", "dev/19/198/19-198-0001.flac"]
    rows, [report] = read("librispeech", lists, recordings)
    assert rows == [(recordings[0], "Already Mr. Lee's.", "26"), (recordings[1], "'Tis what I said I'm in.", "19")]
    assert "19-198.trans.txt, line 2 is skipped: its transcript is empty" in report


@pytest.mark.parametrize(("name", "path"), [("validated.tsv", ""), ("train.tsv", "train.tsv")])
def test_common_voice_has_no_quoting_and_a_row_to_a_line(read, name, path):
    sentences = {"a": '"Open', "b": 'shut."', "c": '"Say ""hi""."', "d": "A\ttab", "e": "Two\nlines"}
    table = COMMON_VOICE_HEADER + "".join(f"7f\t{clip}.mp3\t1\t{text}\t2\t\n" for clip, text in sentences.items())
    rows, reports = read("common-voice", {name: table}, [f"clips/{clip}.mp3" for clip in sentences], path)
    assert rows == [("clips/a.mp3", '"Open', "7f"), ("clips/b.mp3", 'shut."', "7f"), ("clips/c.mp3", 'Say "hi".', "7f")]
    assert [report.split(", line ")[1].split(";")[0] for report in reports] == [
        "5 is skipped: it has 7 cells and the header has 6",
        "6 is skipped: it has only 4 of the header's 6 cells",
        "7 is skipped: it has only 3 of the header's 6 cells",
    ]


@pytest.mark.parametrize(
    "saved",
    [
        TABLE,
        TABLE.encode("utf-8-sig"),
        TABLE.replace("\n", "\r\n").encode("utf-16"),
        TABLE.replace("\n", "\r"),
        TABLE.rstrip(),
        TABLE.replace("more/", "more\\"),
        "My recordings,,\n\n" + TABLE.replace("\n", "\n,,\n"),
        'Speaker ID;Transcript;File Name\nana;"Olá, ""Zé"".";a.wav\nrui;Good night.;more/b.wav\n',
        'audio\tsentence\tspeaker\na.wav\tOlá, "Zé".\tana\nmore/b.wav\t"Good\nnight."\trui\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, monkeypatch, saved):
    monkeypatch.setattr(files, "_BLOCK_BYTES", 3)  # so that blocks end inside letters and line ends
    assert read("csv", {"list.csv": saved}) == (TABLE_ROWS, [])


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("gone.wav,Hello.", "there is no audio file"),
        ("x" * 5000 + ",Hello.", "there is no audio file"),
        (",Hello.", "it names no audio file"),
        ("more/../a.wav,Again.", "is listed on an earlier line"),
        ("c.wav, ", "its transcript is empty"),
        ("c.wav,12 ...", "its transcript has no letters"),
        ("c.wav," + "a" * 1001, "over 1,000 characters"),
        ("c.wav", "only 1 of the header's 2 cells"),
        ("c.wav,Well, then.", "it has 3 cells and the header has 2"),
        ('c.wav,"Well" then.', "its quotes do not match"),
        ('c.wav,"Well\nd.wav,then."', "a stray quote joins it to the rows below"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_row_is_reported_and_the_others_are_kept(read, row, cause):
    table = f"path,text\r\na.wav,One.\r\n{row}\r\nmore/b.wav,{'b' * 1000},\r\n"
    rows, [report] = read("csv", {"list.csv": table}, ["a.wav", "more/b.wav", "c.wav"], "list.csv")
    assert rows == [("a.wav", "One.", ""), ("more/b.wav", "b" * 1000, "")]
    assert "list.csv, line 3 is skipped: " in report
    assert cause in report


def test_a_choice_between_columns_is_reported(read):
    rows, [report] = read("csv", {"list.csv": "sentence,file,text\nNo.,a.wav,Yes.\n"})
    assert rows == [("a.wav", "Yes.", "")]
    assert "the column text is used and not sentence" in report


@pytest.mark.parametrize(
    ("layout", "lists", "cause"),
    [
        ("ljspeech", {}, "has no metadata.csv"),
        ("ljspeech", {"metadata.csv": TABLE}, "no folder wavs"),
        ("ljspeech", {"metadata.csv": TABLE, "wavs/a.wav": ""}, "no usable recording.*layout is ljspeech"),
        ("librispeech", {"list.csv": TABLE}, "no .trans.txt file"),
        ("common-voice", {"train.tsv": COMMON_VOICE_HEADER}, "has no validated.tsv"),
        ("common-voice", {"validated.tsv": TABLE, "clips/a.wav": ""}, "save it again with tabs"),
        ("csv", {}, "no .csv or .tsv file"),
        ("csv", {"a.csv": TABLE, "b.TSV": TABLE}, r"several tables \(a.csv, b.TSV\)"),
        ("csv", {"list.csv": "id,text\na.wav,Hi."}, "no column for the audio files.*file_name"),
        ("csv", {"list.csv": "a.wav,Hi."}, "no column for the transcripts.*sentence"),
        ("csv", {"list.csv": "file,text,Text\na.wav,Hi.,Ho."}, "two columns called text"),
        ("csv", {"list.csv": TABLE.encode("cp1252")}, "is not UTF-8 text"),
        ("csv", {"list.csv": TABLE * 10}, "over the limit"),
    ],
)
def test_a_corpus_that_cannot_be_read_says_why(read, monkeypatch, layout, lists, cause):
    monkeypatch.setattr(corpora, "MAX_CSV_BYTES", 500)
    with pytest.raises(InputError, match=cause):
        read(layout, lists)


def test_a_missing_corpus_is_named(read):
    with pytest.raises(InputError, match=r"there is no file or folder .*elsewhere"):
        read("csv", {}, path="elsewhere")
