"""Wiring only: settings, URLs, the ASGI app, the Celery app and the command line."""

import os

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "liftwise.settings")
# The arrays are small: a pool of BLAS threads in every process would only cost memory.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
