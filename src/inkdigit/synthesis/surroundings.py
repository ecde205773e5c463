"""What a photo shows besides writing: the desk, fingers, a binding, holes, creases and printed ornaments."""

import math

import cv2
import numpy as np

from inkdigit.synthesis.chance import Chance, Floats
from inkdigit.synthesis.glyphs import apply, curve
from inkdigit.synthesis.writing import draw_lines, placement


def on_a_desk(picture: Floats, angle: float, chance: Chance) -> tuple[Floats, Floats]:
    """The picture with some or all of it off the sheet, and where the sheet still shows, from 0 to 1."""
    side = len(picture)
    sheet = np.zeros(picture.shape, np.uint8)
    matrix = placement(side / 2, side / 2, side, angle + chance.gauss(0, 0.05))
    left, top, right, bottom = (chance.uniform(0.05, 0.5) if chance.maybe(0.5) else 1 for _ in range(4))
    corners = apply(matrix, np.array([[-left, -top], [right, -top], [right, bottom], [-left, bottom]], np.float32))
    if chance.maybe(0.75):
        cv2.fillPoly(sheet, [corners.astype(np.int32)], 255, cv2.LINE_AA)
    shown: Floats = np.divide(sheet, 255, dtype=np.float32)
    desk = _desk(picture.shape, chance)
    if chance.maybe(0.5):
        desk *= 1 - chance.uniform(0.2, 0.9) * cv2.GaussianBlur(shown, (0, 0), chance.ratio(1, 6))
    picture = desk + shown * (picture - desk)
    things = np.zeros_like(sheet)
    if chance.maybe(0.35):
        _binding(things, corners[chance.choice([[0, 1], [0, 3], [1, 2]])], chance)
        picture *= 1 - things * np.float32(chance.uniform(0.5, 0.95) / 255)
    elif chance.maybe(0.3):
        x, y = corners[chance.randrange(4)].clip(0, side).astype(int).tolist()
        size, turn = int(side * chance.ratio(0.03, 0.2)), chance.uniform(0, 180)
        for finger in range(chance.randint(1, 4)):
            across = 2.1 * size * finger * np.array([-math.sin(math.radians(turn)), math.cos(math.radians(turn))])
            cv2.ellipse(things, (x + int(across[0]), y + int(across[1])), (4 * size, size), turn, 0, 360, 255, -1)
        cover: Floats = np.divide(things, 255, dtype=np.float32)
        skin = chance.uniform(0.25, 0.8) * cv2.GaussianBlur(cover, (0, 0), size / 3)
        picture, shown = picture + cover * (skin - picture), shown * (np.float32(1) - cover)
    return picture, shown


def blemish(paper: Floats, size: float, chance: Chance) -> None:
    """Specks, creases, punched holes and solid marks, on the paper itself."""
    side = len(paper)
    marks = np.zeros(paper.shape, np.uint8)
    for _ in range(chance.choice([0, 0, 0, 3, 10, 80])):
        place = chance.randrange(side), chance.randrange(side)
        cv2.circle(marks, place, chance.choice([0, 0, 1, 1, 2]), int(chance.ratio(20, 200)), -1, cv2.LINE_AA)
    for _ in range(chance.choice([0, 0, 0, 0, 1, 4])):
        x, y, radius = chance.randrange(side), chance.randrange(side), int(chance.ratio(4, 25))
        if chance.maybe(0.5):
            cv2.circle(marks, (x, y), radius, chance.randint(60, 240), -1, cv2.LINE_AA)
        else:
            cv2.rectangle(
                marks, (x, y), (x + int(radius * chance.ratio(0.7, 6)), y + radius * 2), chance.randint(60, 240), -1
            )
    if chance.maybe(0.1):  # a frame or a swash, drawn by hand
        points = [(chance.uniform(-side / 2, side * 1.5), chance.uniform(-side / 2, side * 1.5)) for _ in range(3)]
        draw_lines(marks, [curve(points)], size * chance.ratio(0.04, 0.1), chance.randint(60, 200))
    paper *= 1 - marks * np.float32(1 / 255)
    if chance.maybe(0.25):
        folds = np.abs(chance.clouds(paper.shape, side * chance.ratio(0.15, 1), chance.ratio(0.3, 3)))
        paper *= 1 - chance.uniform(0.02, 0.14) * np.exp(-folds * chance.ratio(3, 25))


def _desk(shape: tuple[int, ...], chance: Chance) -> Floats:
    desk = np.full(shape, chance.choice([chance.uniform(0.03, 0.6), chance.uniform(0.3, 1.1)]), np.float32)
    if chance.maybe(0.5):  # things that lie about
        for _ in range(round(chance.ratio(1, 30))):
            centre, reach = (chance.uniform(0, shape[1]), chance.uniform(0, shape[0])), chance.ratio(15, shape[0])
            box = centre, (reach, reach * chance.ratio(0.04, 1)), chance.uniform(0, 180)
            if chance.maybe(0.5):
                cv2.ellipse(desk, box, chance.random(), -1)
            else:
                cv2.fillPoly(desk, [cv2.boxPoints(box).astype(np.int32)], chance.random())
        desk = np.asarray(cv2.GaussianBlur(desk, (0, 0), chance.ratio(0.5, 3)))
    for _ in range(chance.randint(0, 3)):  # wood, cloth or stone
        grain = chance.clouds(shape, chance.ratio(2, 40), chance.choice([1, 1, chance.ratio(2, 30)]))
        grain = np.tanh(grain * 4) if chance.maybe(0.15) else np.exp(-8 * np.abs(grain)) if chance.maybe(0.2) else grain
        grain = grain - np.roll(grain, 2, 0) if chance.maybe(0.25) else grain  # in relief, lit from one side
        desk *= np.exp(chance.ratio(0.02, 0.35) * (grain.T if chance.maybe(0.5) else grain))
    return desk


def _binding(canvas: np.ndarray, edge: Floats, chance: Chance) -> None:
    step, along = chance.ratio(7, 45), edge[1] - edge[0]
    turn, width = math.degrees(math.atan2(along[1], along[0])) + chance.gauss(0, 10), chance.uniform(0.3, 0.7)
    length, pen = chance.uniform(1, 2.5), chance.choice([-1, 1, 2, 3])
    for x, y in np.linspace(edge[0], edge[1], int(np.hypot(*along) / step) + 2).tolist():
        cv2.ellipse(canvas, ((x, y), (width * step, length * step), turn), 255, pen, cv2.LINE_AA)
