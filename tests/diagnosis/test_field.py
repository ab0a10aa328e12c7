"""A dozen small cases of the field benchmark: real packages, with the real import as the oracle."""

import pytest

from field import Scorer
from field_cases import Workshop, read_families, real_error
from harness import BUILD, CACHE, CACHE_LOCK, need_micromamba

CASES = {f"{case.family}.{case.name}": case for one in read_families() for case in one.cases}
SMALL = [
    "numpy.pandas-2.0.3-numpy-2.0.0",
    "numpy.pandas-2.0.3-numpy-1.26.4",
    "numpy.pandas-2.2.2-numpy-2.0.0",
    "numpy.bottleneck-1.3.7-numpy-2.2.6",
    "numpy.numexpr-2.8.7-numpy-2.0.0",
    "numpy.numexpr-2.10.1-numpy-2.0.0",
    "reports.chonkie-1.2.0",
    "reports.chonkie-1.2.1",
    "hdf5.h5py-wheel",
    "protobuf.wheels",
    "hdf5.h5py",
    "hdf5.h5py-hdf5-1.12",
]


@pytest.mark.parametrize("name", SMALL)
def test_doctor_and_run_agree_with_the_real_import(name, tmp_path):
    case = CASES[name]
    if case.conda:
        need_micromamba()
    workshop = Workshop(CACHE / "field")
    with CACHE_LOCK:
        prefix = workshop.install(case)
    error = real_error(case, prefix, case.code)
    assert bool(error) == bool(case.causes), error
    score = Scorer(workshop, BUILD / "symdb", tmp_path / "no-index").score(case, prefix, error)
    assert set(score.misses()) <= {"explain"}, score.said  # explain needs an index.
