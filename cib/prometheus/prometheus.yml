# Scrapes "systole web" on this machine. The file holds a read-only token and nothing else.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - rules.yml

scrape_configs:
  - job_name: systole
    authorization:
      credentials_file: systole.token
    static_configs:
      - targets: ["127.0.0.1:7393"]
