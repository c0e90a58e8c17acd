# Set MUSIC and MODULO7_TOKEN in .env, beside this file: see docs/docker.md.
name: modulo7

x-modulo7: &modulo7
  build:
    context: ..
    dockerfile: docker/Dockerfile
    args:
      EXTRAS: ${EXTRAS-audio,sheet}
  user: ${MODULO7_RUN_AS:-1000:1000}
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment: &settings
    MODULO7_URL: http://opensearch:9200
    MODULO7_DB: ${MODULO7_DB:-default_database}
  volumes:
    - cache:/data
    - type: bind
      source: ${MUSIC:?Set MUSIC to the full path of your music folder}
      target: /music
      read_only: true
      bind:
        create_host_path: false

services:
  opensearch:
    image: opensearchproject/opensearch:3.5.0
    restart: unless-stopped
    environment:
      discovery.type: single-node
      # The default shares would stop all writes on a large disk that still has plenty of room.
      cluster.routing.allocation.disk.watermark.low: 2gb
      cluster.routing.allocation.disk.watermark.high: 1gb
      cluster.routing.allocation.disk.watermark.flood_stage: 500mb
      OPENSEARCH_JAVA_OPTS: -Xms${MODULO7_HEAP_MB:-1024}m -Xmx${MODULO7_HEAP_MB:-1024}m
      DISABLE_SECURITY_PLUGIN: "true"
      DISABLE_INSTALL_DEMO_CONFIG: "true"
    ulimits:
      nofile: 65536
    volumes:
      - data:/usr/share/opensearch/data
    ports:
      - 127.0.0.1:9200:9200
    healthcheck:
      test: [CMD, curl, -fsS, "http://localhost:9200/_cluster/health?wait_for_status=yellow&timeout=5s"]
      interval: 10s
      timeout: 10s
      start_period: 3m

  dashboards:
    image: opensearchproject/opensearch-dashboards:3.5.0
    restart: unless-stopped
    depends_on:
      opensearch: {condition: service_healthy}
    environment:
      OPENSEARCH_HOSTS: '["http://opensearch:9200"]'
      DISABLE_SECURITY_DASHBOARDS_PLUGIN: "true"
    ports:
      - 127.0.0.1:5601:5601
    healthcheck:
      test: [CMD, curl, -fsS, -o, /dev/null, "http://localhost:5601/api/status"]
      interval: 10s
      timeout: 10s
      start_period: 3m

  modulo7:
    <<: *modulo7
    restart: unless-stopped
    depends_on:
      opensearch: {condition: service_healthy}
    # The container listens on all of its own interfaces, though only the host's loopback leads to it.
    # That needs a token or --public, and --public would answer a web page that points its name here.
    command: [serve, --host, 0.0.0.0, --port, "7777"]
    environment:
      <<: *settings
      MODULO7_TOKEN: ${MODULO7_TOKEN:?Set MODULO7_TOKEN to a secret of at least 8 characters}
    ports:
      - 127.0.0.1:7777:7777
    healthcheck:
      test:
        - CMD
        - python
        - -c
        - |
          import os, urllib.request as web
          token = {"Authorization": "Bearer " + os.environ["MODULO7_TOKEN"]}
          web.build_opener(web.ProxyHandler({})).open(web.Request("http://127.0.0.1:7777/", headers=token))
      interval: 10s
      timeout: 10s
      start_period: 2m

  # Runs at every `up`, and reads only what has changed.
  index:
    <<: *modulo7
    depends_on:
      dashboards: {condition: service_healthy}
    entrypoint: [sh, -c]
    # One unreadable file fails the indexing, which must not keep the dashboards from the other songs.
    command:
      - modulo7 index /music; status=$$?; modulo7 dashboards --to http://dashboards:5601 && exit $$status

volumes:
  data:
  cache:
