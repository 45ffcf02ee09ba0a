//! Settings, with what follows from them.

use crate::analysis::Prices;
use crate::model::Settings;
use crate::scan::hash;
use std::cell::RefCell;
use std::rc::Rc;

pub struct Rules {
    pub settings: Settings,
    pub prices: Prices,
    /// The same for equal settings, to tell whether a summary still holds.
    pub id: u64,
}

impl Rules {
    pub fn new(settings: Settings) -> Self {
        let id = hash(&postcard::to_stdvec(&settings).unwrap_or_default(), 0);
        Rules { prices: Prices::new(&settings), settings, id }
    }

    /// Prices remember what they have looked up, so each thread holds on to its own.
    pub fn of_this_thread(settings: &Settings) -> Rc<Rules> {
        thread_local! {
            static LATEST: RefCell<Rc<Rules>> = RefCell::default();
        }
        LATEST.with_borrow_mut(|latest| {
            if latest.settings != *settings {
                *latest = Rc::new(Rules::new(settings.clone()));
            }
            Rc::clone(latest)
        })
    }
}

impl Default for Rules {
    fn default() -> Self {
        Rules::new(Settings::default())
    }
}
