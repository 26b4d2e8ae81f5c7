# conda env create -f environment.yml && conda activate marginal-im
# `make` then uses this environment instead of making .venv.
name: marginal-im
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - make
  - pip
  # imlib. The committed figures were drawn by this series of Matplotlib; -base leaves out Qt.
  - numpy>=2.0
  - scipy>=1.15
  - matplotlib-base=3.11
  - joblib>=1.4
  - tqdm>=4.66
  # make
  - dask-core>=2024.8
  - distributed>=2024.8
  - ipykernel>=6.29
  - ipywidgets>=8.1
  - jupytext>=1.17
  - pandas>=2.2.2
  - papermill>=2.6
  - statsmodels>=0.14.4
  # make test
  - hypothesis>=6.112
  - jupyter_server>=2.15
  - mpmath>=1.3
  - mypy>=1.14
  - nbval>=0.11
  - pytest>=8.3
  - pytest-xdist>=3.6
  - ruff>=0.12
  - setuptools>=70.1
  # make lab
  - jupyterlab>=4.2
  # make site
  - myst-nb>=1.2
  - sphinx>=8.1
  - sphinx-book-theme>=1.1.4
  # make bench
  - iminuit>=2.30
  - numba>=0.61
  - pyhf>=0.7.6
  - pip:
      - -e .
      - sphinx-mathjax-offline>=0.0.2 # make site
      - playwright>=1.49 # make test-site
