<cib crm_feature_set="3.16.1" validate-with="pacemaker-3.9" epoch="41" num_updates="7" admin_epoch="0" have-quorum="1" dc-uuid="1">
  <configuration>
    <crm_config>
      <cluster_property_set id="cib-bootstrap-options">
        <nvpair id="options-stonith-enabled" name="stonith-enabled" value="false"/>
        <nvpair id="options-maintenance-mode" name="maintenance-mode" value="true"/>
      </cluster_property_set>
    </crm_config>
    <nodes>
      <node id="1" uname="node1"/>
      <node id="2" uname="node2"/>
      <node id="edge" uname="edge" type="remote"/>
    </nodes>
    <resources>
      <primitive id="address" class="ocf" provider="systole" type="dummy"/>
      <primitive id="mailer" class="ocf" provider="systole" type="dummy"/>
      <primitive id="cache" class="ocf" provider="systole" type="dummy"/>
      <primitive id="edge" class="ocf" provider="pacemaker" type="remote"/>
      <primitive id="vm" class="ocf" provider="heartbeat" type="VirtualDomain">
        <meta_attributes id="vm-meta">
          <nvpair id="vm-meta-remote-node" name="remote-node" value="guest"/>
        </meta_attributes>
      </primitive>
      <clone id="dlm-clone">
        <primitive id="dlm" class="ocf" provider="pacemaker" type="controld"/>
      </clone>
      <primitive id="archive" class="ocf" provider="systole" type="dummy"/>
      <bundle id="shop">
        <podman image="shop:1"/>
        <primitive id="httpd" class="ocf" provider="heartbeat" type="apache"/>
      </bundle>
    </resources>
    <constraints>
      <rsc_order id="dlm-first" first="dlm-clone" then="archive"/>
      <rsc_order id="address-first" first="address" then="shop"/>
      <rsc_colocation id="mailer-with-address" rsc="mailer" with-rsc="address" score="INFINITY"/>
      <rsc_location id="address-not-on-edge" rsc="address" node="edge" score="-INFINITY"/>
    </constraints>
    <acls>
      <acl_role id="observer">
        <acl_permission id="observer-reads" kind="read" xpath="/cib"/>
      </acl_role>
      <acl_target id="monitoring">
        <role id="observer"/>
      </acl_target>
    </acls>
  </configuration>
  <status>
    <node_state id="1" uname="node1" in_ccm="true" crmd="online" join="member" expected="member"/>
    <node_state id="2" uname="node2" in_ccm="true" crmd="online" join="member" expected="member">
      <lrm id="2">
        <lrm_resources>
          <lrm_resource id="address" class="ocf" provider="systole" type="dummy">
            <lrm_rsc_op id="address_last_0" operation="start" call-id="3" rc-code="0" op-status="0" interval="0" transition-key="1:1:0:a"/>
          </lrm_resource>
          <lrm_resource id="dlm" class="ocf" provider="pacemaker" type="controld">
            <lrm_rsc_op id="dlm_last_0" operation="start" call-id="4" rc-code="0" op-status="0" interval="0" transition-key="2:1:0:a"/>
          </lrm_resource>
        </lrm_resources>
      </lrm>
    </node_state>
    <node_state id="edge" uname="edge" remote_node="true" in_ccm="true">
      <lrm id="edge">
        <lrm_resources>
          <lrm_resource id="cache" class="ocf" provider="systole" type="dummy">
            <lrm_rsc_op id="cache_last_0" operation="start" call-id="5" rc-code="0" op-status="0" interval="0" transition-key="3:1:0:a"/>
          </lrm_resource>
        </lrm_resources>
      </lrm>
    </node_state>
  </status>
</cib>
