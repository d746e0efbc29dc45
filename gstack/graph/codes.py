"""The codes that name the kinds of fault. Where Agent Graph has a code for a fault, ours is the same."""

from enum import StrEnum


class Code(StrEnum):
    # Reading a file
    FILE_MISSING = "file-missing"
    FILE_READ_FAILED = "file-read-failed"
    FILE_ENCODING = "file-encoding"
    PARSE_FAILED = "parse-failed"
    SCHEMA_INVALID = "schema-invalid"
    FRONTMATTER_MISSING = "frontmatter-missing"
    FRONTMATTER_INVALID = "frontmatter-invalid"
    PATH_SYMLINK_OUTSIDE_PROVIDER = "path-symlink-outside-provider"

    # One Graph
    GRAPH_NODE_DUPLICATE = "graph-node-duplicate"
    GRAPH_NODE_UNREACHABLE = "graph-node-unreachable"
    GRAPH_TERMINAL_MISSING = "graph-terminal-missing"
    GRAPH_ENTRY_MISSING = "graph-entry-missing"
    GRAPH_EDGE_NODE_MISSING = "graph-edge-node-missing"
    GRAPH_EDGE_DUPLICATE = "graph-edge-duplicate"
    GRAPH_TERMINAL_EDGE_INVALID = "graph-terminal-edge-invalid"
    GRAPH_REPEAT_TARGET_INVALID = "graph-repeat-target-invalid"
    GRAPH_GATED_BY_SOURCE_INVALID = "graph-gated-by-source-invalid"
    GRAPH_FLOW_CYCLE = "graph-flow-cycle"

    # Between the documents of a Provider
    GRAPH_ID_DUPLICATE = "graph-id-duplicate"
    ACTION_ID_DUPLICATE = "action-id-duplicate"
    RESOURCE_ID_DUPLICATE = "resource-id-duplicate"
    SUBGRAPH_MISSING = "subgraph-missing"
    SUBGRAPH_ENTRY_MISSING = "subgraph-entry-missing"
    GRAPH_RECURSION = "graph-recursion"
    GATE_INSPECTION_EFFECT_INVALID = "gate-inspection-effect-invalid"
    GATE_RESOLUTION_EFFECT_INVALID = "gate-resolution-effect-invalid"
    GATE_DELEGATED_POLICY_INVALID = "gate-delegated-policy-invalid"
    GATE_DELEGATED_INSPECTION_MISSING = "gate-delegated-inspection-missing"
    CODE_CATALOG_CODE_DUPLICATE = "code-catalog-code-duplicate"
    CODE_DOCUMENT_DYNAMIC = "code-document-dynamic"
    ROUTE_REASON_CODE_MISSING = "route-reason-code-missing"
    ROUTE_REASON_CODE_KIND_INVALID = "route-reason-code-kind-invalid"
    COMPATIBILITY_INVALID = "compatibility-invalid"
    COMPATIBILITY_MISMATCH = "compatibility-mismatch"

    # Resources
    RESOURCE_METADATA_INVALID = "resource-metadata-invalid"
    RESOURCE_KIND_INVALID = "resource-kind-invalid"
    MATERIALIZER_EFFECT_INVALID = "materializer-effect-invalid"
    MATERIALIZER_RUNNER_INVALID = "materializer-runner-invalid"
    HOST_MATERIALIZER_RUNNER_INVALID = "host-materializer-runner-invalid"
    HOST_MATERIALIZER_CONTRACT_MISSING = "host-materializer-contract-missing"
    SCHEMA_COMPILE_FAILED = "schema-compile-failed"
    SCHEMA_PROTOCOL_ID_MISSING = "schema-protocol-id-missing"
    SCHEMA_PROTOCOL_ID_UNVERSIONED = "schema-protocol-id-unversioned"

    # A Skill's binding
    SKILL_BINDING_MISSING = "skill-binding-missing"
    SKILL_LOCATOR_INVALID = "skill-locator-invalid"
    SKILL_LOCATOR_ABSOLUTE = "skill-locator-absolute"
    SKILL_GRAPH_MISSING = "skill-graph-missing"
    SKILL_ENTRY_MISSING = "skill-entry-missing"
    PROVIDER_UNRESOLVED = "provider-unresolved"
    PROVIDER_ID_MISMATCH = "provider-id-mismatch"
    REGISTRY_INVALID = "registry-invalid"

    # Writing files
    PROVIDER_TARGET_EXISTS = "provider-target-exists"
    EDIT_UNSAFE = "edit-unsafe"
    FILE_CHANGED = "file-changed"

    # Importing
    IMPORT_SOURCE_INVALID = "import-source-invalid"
    IMPORT_TARGET_EXISTS = "import-target-exists"
    IMPORT_CREDENTIAL = "import-credential"
    IMPORT_TOO_LARGE = "import-too-large"
    WORKFLOW_INVALID = "workflow-invalid"
    WORKFLOW_STEP_DUPLICATE = "workflow-step-duplicate"
    WORKFLOW_STEP_ID_COLLISION = "workflow-step-id-collision"
    WORKFLOW_STEP_ID_RESERVED = "workflow-step-id-reserved"
    WORKFLOW_DEPENDENCY_MISSING = "workflow-dependency-missing"
    WORKFLOW_CYCLE = "workflow-cycle"

    # Migrating
    MIGRATE_AMBIGUOUS = "migrate-ambiguous"
    MIGRATE_DOWNGRADE = "migrate-downgrade"
    MIGRATE_SKIPPED = "migrate-skipped"
    HOST_CODE_OUTDATED = "host-code-outdated"
