"""Logistic regression and back-propagation in plain NumPy, written to be read. Arrays in, arrays out.

Throughout, `x` is (examples, features) and `y` is (examples, classes) with one 1 in each row. A layer is one matrix of
(features + 1, outputs), whose last row is the bias.
"""
