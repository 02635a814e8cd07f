<View className="cm-sheet">
  <Style>{% include "style.css" %}</Style>
  <View className="cm-main">
    <View className="cm-reading">
      <HyperText name="fact" value="$statements" inline="true" selectionEnabled="false"/>
      <HyperText name="notice" value="$notice" inline="true" selectionEnabled="false"/>
      <View className="cm-hint"><Header value="由此生成的题目（勾选即删去该题）"/></View>
      <View className="cm-questions"><Choices name="struck" toName="fact" value="$questions" choice="multiple"/></View>
    </View>
    <View className="cm-verdict">
      <View className="cm-decision">
        <Choices name="decision" toName="fact" choice="single-radio" showInline="true" required="true" requiredMessage="请先选择结论：接受、修改或剔除。">
          {% for code, key in (("accept", "a"), ("correct", "s"), ("reject", "d")) %}<Choice value="{{ DECISIONS[code] }}" alias="{{ code }}" hotkey="{{ key }}"/>{% endfor %}
        </Choices>
        <View className="cm-hint"><Header value="Ctrl+Enter 提交（打字后请点“提交”）；指南在右上角"/></View>
      </View>
      <View visibleWhen="choice-selected" whenTagName="decision" whenChoiceValue="reject">
        <Choices name="reason" toName="fact" choice="single-radio" showInline="true" required="true" requiredMessage="请选择剔除原因。">
          {% for (code, label), key in reasons %}<Choice value="{{ label }}" alias="{{ code }}" hotkey="{{ key }}"/>{% endfor %}
        </Choices>
      </View>
      <View visibleWhen="choice-selected" whenTagName="decision" whenChoiceValue="correct">
        {% for field, label in EDITABLE.items() %}
        <View className="cm-edit"><View className="cm-hint"><Header value="{{ label }}"/></View><TextArea name="new_{{ field }}" toName="fact" value="${{ field }}" rows="2" maxSubmissions="1" editable="true" showSubmitButton="false"/></View>
        {% endfor %}
      </View>
      <View visibleWhen="choice-selected" whenTagName="decision" whenChoiceValue="correct,reject">
        <TextArea name="note" toName="fact" placeholder="备注（可不填）" rows="1" maxSubmissions="1" editable="true" showSubmitButton="false"/>
      </View>
    </View>
  </View>
  <View className="cm-evidence">
    <View className="cm-hint"><Header value="$evidence_title"/></View>
    <Choices name="evidence" toName="fact" value="$evidence" choice="multiple"/>
  </View>
</View>
