# From the root of the checkout: docker build -f deploy/Dockerfile -t secondchair .
FROM python:3.15-slim AS build
WORKDIR /source
COPY . .
RUN pip install --no-cache-dir uv==0.14.0 \
 && UV_PROJECT_ENVIRONMENT=/opt/secondchair uv sync --locked --no-dev --no-editable --all-extras

FROM python:3.15-slim
COPY --from=build /opt/secondchair /opt/secondchair
RUN useradd --create-home --uid 1000 secondchair
USER secondchair
ENV PATH="/opt/secondchair/bin:$PATH" DO_NOT_TRACK=1
WORKDIR /project
CMD ["secondchair", "serve"]
