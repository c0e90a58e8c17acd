FROM python:3.11.14-slim-bookworm AS build
ARG EXTRAS=audio,sheet
COPY . /source
RUN python -m venv /opt/modulo7 \
    && /opt/modulo7/bin/pip install --no-cache-dir "/source${EXTRAS:+[$EXTRAS]}"

FROM python:3.11.14-slim-bookworm
# Browsers record webm or m4a, which only ffmpeg reads.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ffmpeg \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 1000 --no-create-home --home-dir /data modulo7 \
    && install --directory --mode 1777 /data
COPY --from=build /opt/modulo7 /opt/modulo7
# The package is read-only, so compiled code and other caches go to /data, whichever user runs it.
ENV PATH=/opt/modulo7/bin:$PATH HOME=/data NUMBA_CACHE_DIR=/data/numba PYTHONUNBUFFERED=1
USER 1000:1000
WORKDIR /data
EXPOSE 7777
ENTRYPOINT ["modulo7"]
CMD ["serve", "--host", "0.0.0.0", "--port", "7777"]
