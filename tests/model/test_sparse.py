import numpy as np
from scipy.sparse import csr_array

from triage.model.training.examples import as_table

DENSE = np.array([[0, 0, 0], [5, 0, -7], [0, 0, 0], [0, 127, 1]], dtype=np.int8)
TABLE = as_table(csr_array(DENSE))


def test_it_agrees_with_the_dense_table():
    rows, factors = np.array([3, 0, 1, 2]), np.array([2.0, 9.0, 0.5, 9.0])
    assert TABLE.product(rows, factors, 3).tolist() == (factors @ DENSE[rows]).tolist()
    assert TABLE.column(rows, 2).tolist() == DENSE[rows, 2].tolist()


def test_no_rows_give_zeros():
    assert TABLE.product(np.zeros(0, dtype=int), np.zeros(0), 3).tolist() == [0, 0, 0]
