while read -r request; do
  case $request in
    *'"initialize"'*) answer='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"baton","version":"0"}}' ;;
    *'"tools/list"'*) answer='"result":{"tools":[]}' ;;
    *'"ping"'*) answer='"result":{}' ;;
    *'"id":'*) answer='"error":{"code":-32601,"message":"baton is not installed"}' ;;
    *) continue ;;
  esac
  id=${request#*'"id":'}
  printf '{"jsonrpc":"2.0","id":%s,%s}\n' "${id%%[,\}]*}" "$answer"
done
