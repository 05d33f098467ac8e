package httpserve

import (
	"encoding/json"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

const (
	outageMessage = "Tokens cannot be verified now, so nothing was read or changed. Keep your token, and try again shortly."
	// outageEnvelope has the shape of every reply of a toolkit tool.
	outageEnvelope = `{"status":"unavailable","message":"` + outageMessage + `"}`
)

// answerOutage replies to a request whose token could not be verified, without
// involving the MCP server. Clients hide the body of a 503 from their model, so a
// tool call gets the failed result that any other outage would give it.
func (h *Handler) answerOutage(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Retry-After", "1")
	call := h.callIn(w, r)
	if call == nil {
		http.Error(w, outageMessage, http.StatusServiceUnavailable)
		return
	}
	status, response := http.StatusOK, &jsonrpc.Response{ID: call.ID}
	if call.Method == "tools/call" {
		text, _ := json.Marshal(outageEnvelope) // a string always encodes
		response.Result = json.RawMessage(`{"resultType":"complete","isError":true,"structuredContent":` + outageEnvelope +
			`,"content":[{"type":"text","text":` + string(text) + `}]}`)
	} else {
		status = http.StatusServiceUnavailable
		response.Error = &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: "unavailable: " + outageMessage, Data: json.RawMessage(outageEnvelope)}
	}
	body, _ := jsonrpc.EncodeMessage(response) // all of it is constant but the id, which was just decoded
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(body) // the client may have gone
}

// callIn returns the JSON-RPC call that r makes to MCP, or nil.
func (h *Handler) callIn(w http.ResponseWriter, r *http.Request) *jsonrpc.Request {
	if r.Method != http.MethodPost || r.URL.Path != h.options.Path {
		return nil
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, h.options.MaxBody))
	if err != nil {
		return nil
	}
	message, _ := jsonrpc.DecodeMessage(body) // nil if malformed
	if call, ok := message.(*jsonrpc.Request); ok && call.IsCall() {
		return call
	}
	return nil
}
