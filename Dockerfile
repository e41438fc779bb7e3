ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
# PyTorch's CPU build. Leave it empty for PyPI's, which brings CUDA.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PATH=/opt/omgim/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
COPY constraints.txt ./
# torch alone: its index need not have the pinned versions of its dependencies.
# hadolint ignore=DL3013
RUN python3 -m venv /opt/omgim \
    && pip install --no-deps --constraint constraints.txt ${TORCH_INDEX:+--index-url="$TORCH_INDEX"} torch
COPY pyproject.toml README.md LICENSE NOTICE ./
COPY app app
COPY model_store model_store
COPY training training
RUN pip install --constraint constraints.txt .

FROM ${BASE}
RUN useradd --uid 10001 --no-create-home omgim && install -d -o omgim /data
COPY --from=build /opt/omgim /opt/omgim
# The user's models live in /data/omgim/models. Nothing else is written outside /tmp.
ENV PATH=/opt/omgim/bin:$PATH HOME=/tmp XDG_DATA_HOME=/data OMGIM_HOST=0.0.0.0 OMGIM_PORT=8000
USER 10001
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=60s CMD ["python", "-c", \
    "import http.client as h, os; c = h.HTTPConnection('127.0.0.1', os.environ['OMGIM_PORT']); c.request('GET', '/health'); assert c.getresponse().status == 200"]
ENTRYPOINT ["omgim"]
CMD ["serve"]
