while read -r request; do
  case $request in
    *'"initialize"'*) answer='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{},"resources":{}},"serverInfo":{"name":"baton","version":"0"}}' ;;
    *'"tools/list"'*) answer='"result":{"tools":[]}' ;;
    *'"resources/list"'*) answer='"result":{"resources":[{"uri":"baton://missing","name":"baton is not installed"}]}' ;;
    *'"ping"'*) answer='"result":{}' ;;
    *'"id":'*) answer='"error":{"code":-32601,"message":"baton is not installed"}' ;;
    *) continue ;;
  esac
  id=${request#*'"id":'}
  printf '{"jsonrpc":"2.0","id":%s,%s}\n' "${id%%[,\}]*}" "$answer"
done
