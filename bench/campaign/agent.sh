# An agent that asks the campaign's server what to answer, and how to go wrong.
read -r question
exec 3<>"/dev/tcp/127.0.0.1/$CAMPAIGN_PORT" || exit 1
printf 'GET /agent/%s/%s/%s HTTP/1.0\r\nHost: localhost\r\n\r\n' "$AGENT_MODEL" "${question//[^a-z0-9-]/}" "$CAMPAIGN_COMMAND" >&3
while read -r header <&3 && [ "$header" != $'\r' ]; do :; done
read -r fault reply <&3
case $fault in
  none) echo "$reply" ;;
  exit) echo "Out of memory" >&2; exit 1 ;;
  killed) kill -KILL $$ ;;
  exit_after_reply) echo '{"final_text": "RIGHT grade=10"}'; exit 1 ;;
  half_reply) printf %s "${reply:0:30}" ;;
  garbage) echo "Traceback (most recent call last):"; exit 1 ;;
  error_transcript) echo '{"final_text": "", "completed": false, "error": "upstream 503"}' ;;
  silence) ;;
esac
