# From the repository's root: docker build --file deploy/Dockerfile --tag liftwise .
FROM python:3.12-slim AS build
COPY . /source
RUN python -m venv /opt/liftwise \
 && /opt/liftwise/bin/pip install --no-cache-dir --constraint /source/constraints.txt /source

FROM python:3.12-slim
COPY --from=build /opt/liftwise /opt/liftwise
RUN useradd --system liftwise && install --directory --owner liftwise --mode 700 /data
ENV PATH=/opt/liftwise/bin:$PATH LIFTWISE_DATA_DIR=/data PYTHONUNBUFFERED=1
USER liftwise
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["liftwise"]
CMD ["serve", "--host", "0.0.0.0"]
