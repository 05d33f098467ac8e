package mcpadapter_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tieout/tieout/mcpadapter"
	"github.com/tieout/tieout/store"
	"github.com/tieout/tieout/store/demo"
)

func ExampleRegister() {
	dir, _ := os.MkdirTemp("", "exports")
	defer os.RemoveAll(dir)
	_ = demo.Write(dir)

	service, err := store.Open(dir)
	if err != nil {
		log.Fatal(err)
	}
	defer service.Close()
	server := mcp.NewServer(&mcp.Implementation{Name: "my-server"}, nil)
	if err := mcpadapter.Register(server, service, mcpadapter.WithUser("U701")); err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	_, _ = server.Connect(ctx, serverEnd, nil)
	session, _ := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(ctx, clientEnd, nil)
	defer session.Close()
	result, _ := session.CallTool(ctx, &mcp.CallToolParams{Name: "get_control_population"})
	fmt.Println(result.StructuredContent.(map[string]any)["message"])
	// Output: Tested 30 changes: 21 normal, 8 for review, 1 with input errors. The vendor master shows 0 unlogged changes.
}
