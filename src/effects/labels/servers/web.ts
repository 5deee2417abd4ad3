import type { Label, Labels } from '../schema.ts'
import { each, roles } from '../table.ts'

export const FETCH: Labels = {
  fetch: { effect: 'fetch', args: roles({ destination: 'url', value: 'max_length start_index raw' }) },
}

const search: Label = { effect: 'search', provenance: 'web' }

/** A goggle can be an address, from which the provider loads ranking rules. */
const goggles: Label['when'] = [
  {
    if: { goggles: true },
    effect: 'send',
    provenance: 'web',
    args: roles({
      destination: 'goggles',
      text: 'query',
      value: `country search_lang ui_lang count offset safesearch freshness text_decorations spellcheck result_filter
        units extra_snippets summary context_threshold_mode enable_local enable_source_metadata
        maximum_number_of_urls maximum_number_of_tokens maximum_number_of_snippets
        maximum_number_of_tokens_per_url maximum_number_of_snippets_per_url
        x-loc-lat x-loc-long x-loc-city x-loc-state x-loc-state-name x-loc-country x-loc-postal-code
        api-version accept cache-control user-agent`,
    }),
  },
]

const hits: Label = { ...search, returns: { urls: 'url' } }

export const BRAVE: Labels = {
  ...each<Label>({ ...hits, when: goggles }, 'brave_web_search brave_news_search'),
  brave_video_search: hits,
  // What these return is a model's text, a picture or a place, so no address in it vouches.
  ...each<Label>({ ...search, when: goggles }, 'brave_llm_context brave_local_search'),
  ...each(search, 'brave_summarizer brave_image_search brave_place_search'),
}

export const TAVILY: Labels = {
  // Its hits come as prose, in which a page's text could pose as another hit.
  tavily_search: search,
  tavily_extract: {
    effect: 'fetch',
    args: roles({ destination: 'urls', text: 'query', value: 'extract_depth include_images include_favicon format' }),
  },
  // Which links these follow is up to the model's instructions, so the site learns something of them.
  ...each<Label>(
    {
      effect: 'send',
      provenance: 'web',
      args: roles({
        destination: 'url',
        text: 'instructions select_paths select_domains',
        value: 'max_depth max_breadth limit allow_external extract_depth format include_favicon',
      }),
    },
    'tavily_crawl tavily_map',
  ),
  // An agent of the provider's visits whatever the input tells it to.
  tavily_research: { effect: 'send', provenance: 'web', args: roles({ text: 'input', value: 'model' }) },
}
