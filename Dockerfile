# docs/guide/service.md says how to run it.
FROM python:3.13-slim

COPY pyproject.toml README.md LICENSE /source/
COPY src /source/src
RUN pip install --no-cache-dir "/source[mqtt]" \
    && rm -r /source \
    && useradd --uid 1000 --home-dir /data --create-home facegauge \
    && chmod 700 /data

# The gallery, the key and the models lie under this home folder.
USER facegauge
VOLUME /data
WORKDIR /data

EXPOSE 8000
HEALTHCHECK --start-period=2m CMD ["python", "-c", "import urllib.request as u; u.build_opener(u.ProxyHandler({})).open('http://127.0.0.1:8000/health', timeout=5)"]
ENTRYPOINT ["facegauge"]
CMD ["serve", "--config", "/config/home.toml", "--host", "0.0.0.0", "--no-open"]
