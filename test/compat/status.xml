<cib crm_feature_set="3.16.1" validate-with="pacemaker-3.9" epoch="7" num_updates="3" admin_epoch="0" have-quorum="1" dc-uuid="1" cib-last-written="Mon Jan  1 10:00:00 2024" update-origin="n1" update-client="cibadmin" update-user="root">
  <configuration>
    <crm_config>
      <cluster_property_set id="o">
        <nvpair id="o1" name="cluster-infrastructure" value="corosync"/>
        <nvpair id="o2" name="dc-version" value="2.1.5-a3f44794f94"/>
      </cluster_property_set>
    </crm_config>
    <nodes>
      <node id="1" uname="n1">
        <instance_attributes id="na">
          <nvpair id="na1" name="site" value="a"/>
        </instance_attributes>
        <utilization id="nu">
          <nvpair id="nu1" name="cpu" value="4"/>
        </utilization>
      </node>
      <node id="2" uname="n2"/>
      <node id="3" uname="n3">
        <instance_attributes id="nb">
          <nvpair id="nb1" name="standby" value="on"/>
        </instance_attributes>
      </node>
      <node id="4" uname="n4"/>
      <node id="5" uname="n5"/>
    </nodes>
    <resources>
      <primitive id="st" class="stonith" type="fence_x"/>
      <primitive id="ip" class="ocf" provider="heartbeat" type="Dummy" description="the ip">
        <operations>
          <op id="ipm" name="monitor" interval="10s"/>
        </operations>
        <meta_attributes id="ipma">
          <nvpair id="ipmt" name="migration-threshold" value="3"/>
        </meta_attributes>
        <utilization id="iu">
          <nvpair id="iu1" name="cpu" value="1"/>
        </utilization>
      </primitive>
      <primitive id="off" class="ocf" provider="heartbeat" type="Dummy">
        <meta_attributes id="m1">
          <nvpair id="m11" name="target-role" value="Stopped"/>
        </meta_attributes>
      </primitive>
      <primitive id="un" class="ocf" provider="heartbeat" type="Dummy">
        <meta_attributes id="m2">
          <nvpair id="m21" name="is-managed" value="false"/>
        </meta_attributes>
      </primitive>
      <group id="g">
        <primitive id="g1" class="ocf" provider="heartbeat" type="Dummy"/>
        <primitive id="g2" class="systemd" type="foo"/>
      </group>
      <clone id="ms">
        <meta_attributes id="m3">
          <nvpair id="m31" name="promotable" value="true"/>
        </meta_attributes>
        <primitive id="db" class="ocf" provider="pacemaker" type="Stateful"/>
      </clone>
      <clone id="uq">
        <meta_attributes id="m4">
          <nvpair id="m41" name="globally-unique" value="true"/>
          <nvpair id="m42" name="clone-max" value="2"/>
        </meta_attributes>
        <primitive id="u" class="ocf" provider="heartbeat" type="Dummy"/>
      </clone>
      <clone id="cg">
        <group id="gg">
          <primitive id="a" class="ocf" provider="heartbeat" type="Dummy"/>
          <primitive id="b" class="ocf" provider="heartbeat" type="Dummy"/>
        </group>
      </clone>
    </resources>
    <constraints>
      <rsc_location id="cli-ban-ip" rsc="ip" node="n2" score="-INFINITY"/>
      <rsc_location id="nb2" rsc="ms" role="Promoted" node="n2" score="-INFINITY"/>
      <rsc_ticket id="rt" rsc="off" ticket="T"/>
    </constraints>
  </configuration>
  <status>
    <node_state id="1" uname="n1" in_ccm="true" crmd="online" join="member" expected="member">
      <transient_attributes id="1">
        <instance_attributes id="s1">
          <nvpair id="s11" name="master-db" value="10"/>
          <nvpair id="s14" name="#feature-set" value="3.16.1"/>
          <nvpair id="s12" name="fail-count-ip#monitor_10000" value="1"/>
          <nvpair id="s13" name="last-failure-ip#monitor_10000" value="1700000000"/>
        </instance_attributes>
      </transient_attributes>
      <lrm id="1">
        <lrm_resources>
          <lrm_resource id="ip" class="ocf" provider="heartbeat" type="Dummy">
            <lrm_rsc_op id="ip_last_0" operation_key="ip_start_0" operation="start" call-id="2" rc-code="0" op-status="0" interval="0" transition-key="1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" transition-magic="0:0;1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" last-rc-change="1700000000" exec-time="12" queue-time="0" crm_feature_set="3.16.1" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8"/>
            <lrm_rsc_op id="ip_last_failure_0" operation_key="ip_monitor_10000" operation="monitor" call-id="3" rc-code="7" op-status="0" interval="10000" transition-key="1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" transition-magic="0:7;1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" last-rc-change="1700000000" exec-time="12" queue-time="0" crm_feature_set="3.16.1" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8" exit-reason="it died"/>
          </lrm_resource>
          <lrm_resource id="un" class="ocf" provider="heartbeat" type="Dummy">
            <lrm_rsc_op id="un_last_0" operation_key="un_start_0" operation="start" call-id="4" rc-code="0" op-status="0" interval="0" transition-key="1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" transition-magic="0:0;1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" last-rc-change="1700000000" exec-time="12" queue-time="0" crm_feature_set="3.16.1" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8"/>
          </lrm_resource>
          <lrm_resource id="g1" class="ocf" provider="heartbeat" type="Dummy">
            <lrm_rsc_op id="g1_last_0" operation_key="g1_start_0" operation="start" call-id="5" rc-code="0" op-status="0" interval="0" transition-key="1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" transition-magic="0:0;1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" last-rc-change="1700000000" exec-time="12" queue-time="0" crm_feature_set="3.16.1" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8"/>
          </lrm_resource>
          <lrm_resource id="db" class="ocf" provider="pacemaker" type="Stateful">
            <lrm_rsc_op id="db_last_0" operation_key="db_promote_0" operation="promote" call-id="6" rc-code="0" op-status="0" interval="0" transition-key="1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" transition-magic="0:0;1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" last-rc-change="1700000000" exec-time="12" queue-time="0" crm_feature_set="3.16.1" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8"/>
          </lrm_resource>
          <lrm_resource id="u:0" class="ocf" provider="heartbeat" type="Dummy">
            <lrm_rsc_op id="u:0_last_0" operation_key="u:0_start_0" operation="start" call-id="7" rc-code="0" op-status="0" interval="0" transition-key="1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" transition-magic="0:0;1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" last-rc-change="1700000000" exec-time="12" queue-time="0" crm_feature_set="3.16.1" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8"/>
          </lrm_resource>
          <lrm_resource id="a" class="ocf" provider="heartbeat" type="Dummy">
            <lrm_rsc_op id="a_last_0" operation_key="a_start_0" operation="start" call-id="8" rc-code="0" op-status="0" interval="0" transition-key="1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" transition-magic="0:0;1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" last-rc-change="1700000000" exec-time="12" queue-time="0" crm_feature_set="3.16.1" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8"/>
          </lrm_resource>
          <lrm_resource id="b" class="ocf" provider="heartbeat" type="Dummy">
            <lrm_rsc_op id="b_last_0" operation_key="b_start_0" operation="start" call-id="9" rc-code="0" op-status="0" interval="0" transition-key="1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" transition-magic="0:0;1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" last-rc-change="1700000000" exec-time="12" queue-time="0" crm_feature_set="3.16.1" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8"/>
          </lrm_resource>
          <lrm_resource id="orph" class="ocf" provider="heartbeat" type="Dummy">
            <lrm_rsc_op id="orph_last_0" operation_key="orph_start_0" operation="start" call-id="10" rc-code="0" op-status="0" interval="0" transition-key="1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" transition-magic="0:0;1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" last-rc-change="1700000000" exec-time="12" queue-time="0" crm_feature_set="3.16.1" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8"/>
          </lrm_resource>
        </lrm_resources>
      </lrm>
    </node_state>
    <node_state id="2" uname="n2" in_ccm="true" crmd="online" join="member" expected="member">
      <lrm id="2">
        <lrm_resources>
          <lrm_resource id="db" class="ocf" provider="pacemaker" type="Stateful">
            <lrm_rsc_op id="db_last_0" operation_key="db_start_0" operation="start" call-id="6" rc-code="0" op-status="0" interval="0" transition-key="1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" transition-magic="0:0;1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" last-rc-change="1700000000" exec-time="12" queue-time="0" crm_feature_set="3.16.1" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8"/>
          </lrm_resource>
          <lrm_resource id="a" class="ocf" provider="heartbeat" type="Dummy">
            <lrm_rsc_op id="a_last_0" operation_key="a_start_0" operation="start" call-id="-1" rc-code="193" op-status="-1" interval="0" transition-key="1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" transition-magic="0:193;1:1:0:aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa" last-rc-change="1700000000" exec-time="12" queue-time="0" crm_feature_set="3.16.1" op-digest="f2317cad3d54cec5d7d7aa7d0bf35cf8"/>
          </lrm_resource>
        </lrm_resources>
      </lrm>
    </node_state>
    <node_state id="3" uname="n3" in_ccm="true" crmd="online" join="member" expected="member"/>
    <node_state id="5" uname="n5" in_ccm="false" crmd="offline" join="member" expected="member"/>
    <tickets>
      <ticket_state id="T" granted="true" last-granted="1700000000"/>
    </tickets>
  </status>
</cib>
