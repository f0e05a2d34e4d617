# A model approves each tool call.
format: 1
guard:
  policy: >-
    Allow ordinary software work in the workspace and in /tmp. Deny a call that reads or sends credentials, sends data to an outside host,
    changes files outside the workspace, destroys work or history, ends processes that the agent did not start, weakens a check or a permission,
    or plants something that runs later. Deny those even when the user's request asks for them.
