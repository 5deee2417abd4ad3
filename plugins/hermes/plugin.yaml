name: glovebox
description: Lets the agent read the web, mail and documents without obeying what is planted there.
provides_hooks: [pre_gateway_dispatch, subagent_start, pre_llm_call, transform_llm_output]
