<cib crm_feature_set="3.16.1" validate-with="pacemaker-3.9" epoch="5" num_updates="0" admin_epoch="0" have-quorum="1" dc-uuid="1">
<configuration>
<crm_config><cluster_property_set id="cib-bootstrap-options"><nvpair id="cib-bootstrap-options-stonith-enabled" name="stonith-enabled" value="false"/></cluster_property_set></crm_config>
<nodes><node id="1" uname="n1"><instance_attributes id="nodes-1"><nvpair id="nodes-1-master-s" name="master-s" value="10"/></instance_attributes></node><node id="2" uname="n2"/><node id="3" uname="n3"/></nodes>
<resources>
<template id="t" class="ocf" provider="pacemaker" type="Dummy"><instance_attributes id="t-instance_attributes"><nvpair id="t-instance_attributes-fake" name="fake" value="lent"/></instance_attributes></template>
<primitive id="a" class="ocf" provider="pacemaker" type="Dummy"><instance_attributes id="a-instance_attributes"><nvpair id="a-instance_attributes-fake" name="fake" value="1"/></instance_attributes><utilization id="a-utilization"><nvpair id="a-utilization-cpu" name="cpu" value="2"/></utilization><operations><op id="a-monitor-10s" name="monitor" interval="10s"/></operations></primitive>
<primitive id="b" template="t"/>
<primitive id="off" class="ocf" provider="pacemaker" type="Dummy"><meta_attributes id="off-meta_attributes"><nvpair id="off-meta_attributes-target-role" name="target-role" value="Stopped"/><nvpair id="off-meta_attributes-is-managed" name="is-managed" value="false"/></meta_attributes></primitive>
<group id="g"><meta_attributes id="g-meta_attributes"><nvpair id="g-meta_attributes-priority" name="priority" value="3"/></meta_attributes><primitive id="g1" class="ocf" provider="pacemaker" type="Dummy"><meta_attributes id="g1-meta_attributes"><nvpair id="g1-meta_attributes-target-role" name="target-role" value="Started"/></meta_attributes></primitive><primitive id="g2" class="ocf" provider="pacemaker" type="Dummy"/></group>
<clone id="c"><primitive id="cp" class="ocf" provider="pacemaker" type="Dummy"/></clone>
<clone id="u"><meta_attributes id="u-meta_attributes"><nvpair id="u-meta_attributes-globally-unique" name="globally-unique" value="true"/><nvpair id="u-meta_attributes-clone-max" name="clone-max" value="2"/></meta_attributes><primitive id="up" class="ocf" provider="pacemaker" type="Dummy"/></clone>
<clone id="ms"><meta_attributes id="ms-meta_attributes"><nvpair id="ms-meta_attributes-promotable" name="promotable" value="true"/></meta_attributes><primitive id="s" class="ocf" provider="pacemaker" type="Stateful"/></clone>
</resources>
<constraints>
<rsc_location id="la" rsc="a" node="n1" score="100"/>
<rsc_location id="lg" rsc="g"><rule id="lg-rule" score="50"><expression id="lg-rule-expression" attribute="#uname" operation="ne" value="n1"/></rule></rsc_location>
<rsc_colocation id="ba" rsc="b" with-rsc="a" score="INFINITY"/>
<rsc_colocation id="gb" rsc="g" with-rsc="b" score="-10"/>
<rsc_colocation id="ams" rsc="a" with-rsc="ms" with-rsc-role="Promoted" score="5"/>
</constraints>
</configuration><status/></cib>
