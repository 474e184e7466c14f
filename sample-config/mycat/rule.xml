<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE mycat:rule SYSTEM "rule.dtd">
<mycat:rule xmlns:mycat="http://io.mycat/">
  <tableRule name="item-by-id">
    <rule>
      <columns>id</columns>
      <algorithm>thirds</algorithm>
    </rule>
  </tableRule>

  <function name="thirds" class="io.mycat.route.function.PartitionByMod">
    <property name="count">3</property>
  </function>
</mycat:rule>
