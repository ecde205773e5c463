import pytest

from inkdigit import InkdigitError, load_dataset
from inkdigit.evaluation.metrics import measure

HEADER = "label,pixel0,pixel1,pixel2,pixel3\n"


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "7,0,10,20,255\n",
        "Digits\r\n\r\nLabel;Pixel0;Pixel1;Pixel2;Pixel3\r\n7;0;10;20;255\r\n;;;;\r\n",
        "id,pixel3,pixel2,pixel1,pixel0,label\n1,255.0,20.0,10.0,0.0,7.0",
        "label,1x1,1x2,2x1,2x2\n7,0,10,20,255\n",
    ],
)
def test_kaggle_rows_as_people_save_them(tmp_path, text):
    (tmp_path / "a.csv").write_text(text, newline="")
    data = load_dataset(tmp_path / "a.csv")
    assert (data.images.tolist(), data.classes) == ([[[0, 10], [20, 255]]], (7,))


@pytest.mark.parametrize("row", ["7,0,10", "7,0,ten,20,30", "7,0,,20,30", "7,0,300,20,30"])
def test_a_bad_row_is_named_by_its_line(tmp_path, row):
    (tmp_path / "a.csv").write_text(f"{HEADER}1,1,2,3,4\n{row}\n")
    with pytest.raises(InkdigitError, match="line 3"):
        load_dataset(tmp_path / "a.csv")


def test_the_three_fer_layouts_agree_and_missing_labels_are_reported(tmp_path):
    (tmp_path / "fer2013.csv").write_text(
        "emotion,pixels,Usage\n3,1 2 3 4,Training\n1,9 9 9 9,PublicTest\n0,5 6 7 8,PrivateTest\n"
    )
    (tmp_path / "icml_face_data.csv").write_text("emotion, Usage, pixels\n3,Training,1 2 3 4\n0,PrivateTest,5 6 7 8\n")
    (tmp_path / "train.csv").write_text('emotion,pixels\n3,"1 2 3 4"\n')
    (tmp_path / "test.csv").write_text('pixels\n"5 6 7 8"\n')
    for source in (tmp_path / "fer2013.csv", tmp_path / "icml_face_data.csv", tmp_path):
        assert load_dataset(source).images.tolist() == [[[1, 2], [3, 4]]]
        assert load_dataset(source).classes == ("happy",)
        assert load_dataset(source, "test").images.tolist() == [[[5, 6], [7, 8]]]
    with pytest.raises(InkdigitError, match="no labels"):
        measure(load_dataset(tmp_path, "test"), None, ("happy", "sad"))
