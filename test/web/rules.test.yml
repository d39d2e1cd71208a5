rule_files: [rules.yml]
evaluation_interval: 1m
tests:
  - name: a healthy cluster with a passing failover
    interval: 1m
    input_series:
      - { series: "systole_up", values: 1x20 }
      - { series: "systole_quorum", values: 1x20 }
      - { series: 'systole_controller{node="a"}', values: 1x20 }
      - { series: 'systole_controller{node="b"}', values: 0x20 }
      - { series: "systole_blocked", values: 0x20 }
      - { series: "systole_settled", values: 1x18 0 0 }
      - { series: 'systole_resource_down{resource="db"}', values: 0x18 1 1 }
      - { series: "systole_store_copies", values: 3x20 }
      - { series: "systole_store_copies_wanted", values: 3x20 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples: []

  - name: no quorum is one alert, not one for each resource
    interval: 1m
    input_series:
      - { series: "systole_quorum", values: 0x20 }
      - { series: 'systole_controller{node="a"}', values: 0x20 }
      - { series: "systole_blocked", values: 1x20 }
      - { series: "systole_settled", values: 0x20 }
      - { series: 'systole_resource_down{resource="db"}', values: 1x20 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="SystoleNoQuorum"}', value: 1 }

  - name: a fence that fails
    interval: 1m
    input_series:
      - { series: "systole_quorum", values: 1x20 }
      - { series: "systole_blocked", values: 1x20 }
      - { series: 'systole_node_state{node="b",state="lost"}', values: 1x20 }
      - { series: 'systole_fences_total{result="failed"}', values: 0+1x20 }
      - { series: 'systole_resource_down{resource="db"}', values: 1x20 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="SystoleBlocked"}', value: 1 }
          - { labels: '{alertname="SystoleFenceFailed"}', value: 1 }
          - { labels: '{alertname="SystoleNodeLost"}', value: 1 }
          - { labels: '{alertname="SystoleResourceDown"}', value: 1 }

  - name: what a slow failover leaves
    interval: 1m
    input_series:
      - { series: 'systole_node_state{node="b",state="offline"}', values: 1x20 }
      - { series: 'systole_fences_total{result="ok"}', values: 0x15 1x5 }
      - { series: "systole_failover_duration_seconds_sum", values: 0x15 90x5 }
      - { series: "systole_failover_duration_seconds_count", values: 0x15 1x5 }
      - { series: "systole_stale_locks", values: 1x20 }
      - { series: "systole_store_copies", values: 2x20 }
      - { series: "systole_store_copies_wanted", values: 3x20 }
      - { series: 'systole_resource_failures{resource="db",node="a"}', values: 1x20 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="SystoleNodeFenced"}', value: 1 }
          - { labels: '{alertname="SystoleNodeOffline"}', value: 1 }
          - { labels: '{alertname="SystoleResourceFailed"}', value: 1 }
          - { labels: '{alertname="SystoleSlowFailover"}', value: 1 }
          - { labels: '{alertname="SystoleStaleLock"}', value: 1 }
          - { labels: '{alertname="SystoleStoreDegraded"}', value: 1 }

  - name: no controller
    interval: 1m
    input_series:
      - { series: "systole_quorum", values: 1x20 }
      - { series: 'systole_controller{node="a"}', values: 0x20 }
      - { series: "systole_blocked", values: 0x20 }
      - { series: "systole_settled", values: 0x20 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="SystoleNoController"}', value: 1 }
          - { labels: '{alertname="SystoleUnsettled"}', value: 1 }

  - name: no cluster
    interval: 1m
    input_series:
      - { series: "systole_up", values: 0x20 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="SystoleUnreachable"}', value: 1 }

  - name: no web server
    interval: 1m
    input_series:
      - { series: 'up{job="systole"}', values: 0x20 }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="SystoleUnreachable"}', value: 1 }
