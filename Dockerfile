# Two targets: `serving` (the default) has no PyTorch; `training` has its CPU build.
FROM python:3.14-slim AS wheel
COPY . /source
RUN pip wheel --no-deps --wheel-dir /wheel /source


FROM python:3.14-slim AS base
ENV PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore PYTHONUNBUFFERED=1
# Only copies of what the database holds are kept here, so it needs no volume.
ENV BOOKWHEEL_DATA_DIR=/home/bookwheel/data
# Loops are compiled once, here, for whichever processor runs the image.
ENV NUMBA_CPU_NAME=generic
COPY deploy/constraints.txt /etc/bookwheel-constraints.txt
ENV PIP_CONSTRAINT=/etc/bookwheel-constraints.txt PIP_ONLY_BINARY=:all:
RUN useradd --uid 10001 --create-home bookwheel
WORKDIR /home/bookwheel


FROM base AS training
# An empty TORCH_INDEX gives the CUDA build, which is several gigabytes.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN pip install --no-deps torch ${TORCH_INDEX:+--index-url $TORCH_INDEX}
COPY --from=wheel /wheel /wheel
# With train,text it can use a text_model.
ARG EXTRAS=train
RUN pip install "$(echo /wheel/*.whl)[$EXTRAS]"
COPY --from=wheel /source/deploy/train_daily.sh /usr/local/bin/
RUN chmod 755 /usr/local/bin/train_daily.sh
USER 10001
RUN python -c "import bookwheel.engine.pipeline"
HEALTHCHECK --interval=1m --timeout=20s CMD ["bookwheel", "status"]
CMD ["train_daily.sh"]


FROM base AS serving
COPY --from=wheel /wheel /wheel
RUN pip install /wheel/*.whl
COPY --from=wheel /source/deploy/sync_often.sh /usr/local/bin/
RUN chmod 755 /usr/local/bin/sync_often.sh
USER 10001
RUN python -c "import bookwheel.engine.pipeline"
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=5m CMD ["python", "-c", \
    "import httpx; httpx.get('http://127.0.0.1:8000/readyz', trust_env=False).raise_for_status()"]
CMD ["bookwheel", "serve", "--host", "0.0.0.0"]
