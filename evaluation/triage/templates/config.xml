<View className="cm-sheet">
  <Style>{% include "style.css" %}{% include "triage.css" %}</Style>
  <View className="cm-main">
    <View className="cm-reading"><HyperText name="turns" value="$turns" inline="true" selectionEnabled="false"/></View>
  </View>
  <View className="cm-evidence cm-actions">
    <Header value="仅凭目前的信息，现在应当怎么做？"/>
    <Choices name="action" toName="turns" choice="single-radio" required="true" requiredMessage="请选择一项。">
      {% for label in LABELS %}<Choice value="{{ label.chinese }}：{{ label.meaning }}" alias="{{ label.code }}" hotkey="{{ loop.index }}"/>{% endfor %}
    </Choices>
    <View className="cm-hint"><Header value="按 1 至 4 选择，Ctrl+Enter 提交；标注指南在右上角"/></View>
  </View>
</View>
